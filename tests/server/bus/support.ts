import assert from "node:assert/strict";
import { connect } from "@nats-io/transport-node";
import { parseBusAddress } from "../../../src/server/bus/address.ts";
import { startNats } from "../../support/nats.ts";
import { openFeed, startService } from "../../support/service.ts";
import { eventually, frames, inProcess } from "../support.ts";

export const MAIN = "/v1/stages/main";
export const pause = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));

/** A NATS server, and `join` to start services on it in this process. All are stopped on disposal. */
export async function busInProcess(natsOptions) {
  const stack = new AsyncDisposableStack(), nats = stack.use(await startNats(natsOptions));
  return {
    nats,
    join: async (options) => stack.use(await inProcess({ bus: parseBusAddress(nats.url), ...options })),
    [Symbol.asyncDispose]: () => stack.disposeAsync(),
  };
}

/** `posewire serve --bus` as a process. */
export async function startInstance(url, args = []) {
  const service = await startService({ args: ["--bus", url, "--workers", "1", ...args] });
  const send = (method, path, body) =>
    fetch(service.url + path, { method, body: typeof body === "string" ? body : JSON.stringify(body) });
  const json = async (...request) => {
    const response = await send(...request), text = await response.text();
    assert.ok(response.ok, `${request[0]} ${request[1]} answered ${response.status}: ${text}`);
    return text && JSON.parse(text);
  };
  return { ...service, send, json, id: (await json("GET", "/healthz")).bus.instance };
}

/** Posts simulated frames to `sender.target` at the sensor's pace, one at a time, as the bridge does. */
export function startSender(target) {
  const loop = frames(60), refusals = [];
  let running = true;
  const sender = { target, refusals, [Symbol.asyncDispose]: () => (running = false, done) };
  const done = (async () => {
    for (let sequence = 0; running; sequence++, await pause(33)) {
      const frame = { ...loop[sequence % loop.length], time: performance.now() / 1000, sequence, source: "test" };
      await sender.target.json("POST", `${MAIN}/frames`, [frame]).catch((error) => refusals.push(error.message));
    }
  })();
  return sender;
}

/** A viewer that keeps every event, with the time of its arrival as `at`. It never reconnects. */
export async function watch(instance, query = "") {
  const feed = await openFeed(`${instance.url}${MAIN}/poses${query}`), events = [];
  const done = (async () => {
    while (true) events.push({ ...await feed.next(), at: performance.now() });
  })().catch(() => {});
  const first = (name, test = () => true, since = 0) =>
    eventually(() => events.find(({ event, data, at }) => event === name && at >= since && test(data)), 30);
  return {
    events,
    first,
    /** The first pose with someone in it that was made after `since`, a value of `performance.now()`. */
    person: (since = 0) =>
      first("pose", ({ poses, receivedAt }) => poses.length > 0 && receivedAt > performance.timeOrigin + since, since),
    [Symbol.asyncDispose]: () => feed.close().then(() => done),
  };
}

/** Notes who signs each message that an owner publishes, in the order in which NATS passes them on. */
export async function listenToOwners(nats) {
  const client = await connect({ servers: nats.url, maxReconnectAttempts: -1, reconnectTimeWait: 20 }), owners = [];
  for (const topic of ["state", "feed"]) {
    client.subscribe(`posewire.v1.${topic}.*`, {
      callback(_, message) {
        const { owner, term } = JSON.parse(message.string().split("\n")[0]);
        if (owners.at(-1)?.term !== term || owners.at(-1).owner !== owner) owners.push({ owner, term });
      },
    });
  }
  await client.flush();
  return {
    /** Two owners at once would interleave, and so take the term back. */
    assertOneAtATime(minOwners) {
      assert.ok(owners.length >= minOwners, JSON.stringify(owners));
      owners.slice(1).forEach(({ term }, i) => assert.ok(term > owners[i].term, JSON.stringify(owners)));
    },
    [Symbol.asyncDispose]: () => client.close(),
  };
}
