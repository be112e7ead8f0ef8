import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { once } from "node:events";
import { fromBuffer } from "osc-min";
import { Joint } from "../../src/capture/joints.ts";
import { assertClose, film } from "../capture/support.ts";
import { busInProcess, MAIN } from "../server/bus/support.ts";
import { assertProblem, eventually, inProcess } from "../server/support.ts";
import { trueJoints, visitor } from "../solve/room-support.ts";
import { needs } from "../support/needs.ts";
import { startService } from "../support/service.ts";

const cast = (t) => [visitor("stand", t, { id: "a", x: -1 }), visitor("wave", t, { id: "b", x: 1, height: 1.1 })];
const FRAMES = film(1.5, cast, { pitch: 15 });
const EVENT = /\/(enter|leave|jump|hand-\w+\/\w+|zone-\w+\/.+)$/;
const eventsIn = (messages) => messages.filter(({ address }) => EVENT.test(address)).map(({ address }) => address);

function messagesTo(path, messages) {
  const wanted = `/posewire/${path}`;
  return messages.filter(({ address }) => address === wanted);
}

async function receiver() {
  const socket = createSocket("udp4").bind(0, "127.0.0.1"), messages = [], sizes = [];
  await once(socket, "listening");
  socket.on("message", (packet) => {
    sizes.push(packet.length);
    for (const { address, args } of fromBuffer(packet).elements) messages.push({ address, value: args[0].value });
  });
  const target = { host: "127.0.0.1", port: socket.address().port };
  return { target, messages, sizes, [Symbol.asyncDispose]: () => once(socket.close(), "close") };
}

/** liblo's own receiver, on a port that was free a moment ago. */
async function oscdump() {
  const port = await receiver().then(async (probe) => (await probe[Symbol.asyncDispose](), probe.target.port));
  const child = new Deno.Command("oscdump", { args: ["-L", `${port}`], stdout: "piped" }).spawn();
  const messages = [];
  let rest = "";
  const write = (text) => {
    const lines = (rest + text).split("\n");
    rest = lines.pop();
    for (const [, address, tags, ...values] of lines.map((line) => line.trim().split(" "))) {
      messages.push({ address, tags, values: values.map(Number) });
    }
  };
  const done = child.stdout.pipeThrough(new TextDecoderStream()).pipeTo(new WritableStream({ write }));
  return { port, messages, [Symbol.asyncDispose]: () => (child.kill(), Promise.all([done, child.status])) };
}

/** A frame at a time, each awaited at the receiver, so that no socket's buffer overflows. */
async function play(post, frames, countFrames) {
  for (const frame of frames) {
    const before = countFrames();
    await post(frame);
    await eventually(() => countFrames() > before);
  }
}

Deno.test("oscdump gets people, zones and events from serve --osc, to the last goodbye", needs("oscdump"), async () => {
  await using dump = await oscdump();
  await using service = await startService({ args: ["--osc", `127.0.0.1:${dump.port}`] });
  const send = async (method, path, body) => {
    const response = await fetch(service.url + MAIN + path, { method, body: JSON.stringify(body) });
    assert.ok(response.ok, await response.text());
  };
  const all = (path) => messagesTo(path, dump.messages);
  const last = (path) => all(path).map(({ tags, values }) => [tags, ...values]).at(-1);
  await eventually(() => last("count"));
  assert.deepEqual([last("count"), last("person5/present")], [["i", 0], ["i", 0]]);

  await send("PUT", "", { zones: { "side door": [0, 2, 2, 3], "tür/*": [5, 6, 5, 6] } });
  await play((frame) => send("POST", "/frames", frame), FRAMES, () => all("count").length);
  assert.equal((await service.stop()).code, 0);
  await eventually(() => last("person1/leave") && last("count")[1] === 0);

  const truth = trueJoints(cast(FRAMES.at(-1).time)[1]), [tags, ...hand] = last("person1/joints/handRight");
  assert.deepEqual([tags, last("person1/position")[0], last("person1/velocity")[0]], ["ffff", "fff", "fff"]);
  assertClose([...hand, ...last("person1/position").slice(1)], [...truth[Joint.handRight], 1, ...truth[0]], 0.03);
  const story = (path) =>
    all(path).map(({ values: [value] }) => value).filter((value, i, list) => value !== list[i - 1]);
  assert.deepEqual(
    [
      "count",
      "person1/present",
      "person1/raised/right",
      "person1/hands/left",
      "zones/side_door",
      "zones/t%C3%BCr%2F%2A",
    ].map(story),
    [[0, 2, 0], [0, 1, 0], [0, 1, 0], [1], [0, 1, 0], [0]],
  );
  const events = dump.messages.filter(({ address }) => EVENT.test(address));
  assert.deepEqual(events.map(({ address, values }) => `${address.slice(10)} ${values}`), [
    "person0/enter 1",
    "person1/enter 2",
    "person1/zone-enter/side_door 3",
    "person1/hand-up/right 4",
    "person0/leave 5",
    "person1/hand-down/right 6",
    "person1/zone-leave/side_door 7",
    "person1/leave 8",
  ]);
});

Deno.test("six people and the longest zone names fit datagrams, and a removed zone is emptied", async () => {
  await using osc = await receiver();
  await using api = await inProcess({ osc: osc.target });
  const crowd = film(0.3, (t) => [0, 1, 2, 3, 4, 5].map((i) => visitor("stand", t, { id: `${i}`, x: i - 2.5 })));
  const all = (path) => messagesTo(path, osc.messages).map(({ value }) => value);
  const post = (frame) => api.json("POST", `${MAIN}/frames`, frame);
  await api.json("PUT", MAIN, { zones: { all: [-9, 9, 0, 9], ["🚪".repeat(64)]: [0, 1, 2, 3] } });
  await play(post, crowd.slice(0, -1), () => all("count").length);
  await api.json("PATCH", MAIN, { zones: { all: null } });
  await play(post, crowd.slice(-1), () => all("count").length);
  assert.deepEqual(all("zones/all").slice(-2), [6, 0]);
  assert.ok(Math.max(...osc.sizes) <= 1400 && Math.max(...osc.sizes) > 1300);
  await assertProblem(api.send("PATCH", MAIN, { osc: "127.0.0.1:9" }), 400, "invalid-option", /Unknown stage setting/);
});

Deno.test("on a bus, the instance with --osc sends frames that were posted to another", needs("nats"), async () => {
  await using osc = await receiver();
  await using bus = await busInProcess();
  const other = await bus.join(), sender = await bus.join({ osc: osc.target });
  const { instance } = (await sender.json("GET", "/healthz")).bus;
  await eventually(async () => (await other.status()).bus.owner === instance);
  const count = () => messagesTo("count", osc.messages).length;
  await play((frame) => other.json("POST", `${MAIN}/frames`, frame), FRAMES.slice(0, 8), count);
  await sender.stop();
  await eventually(() => eventsIn(osc.messages).length === 4);
  assert.deepEqual(eventsIn(osc.messages).map((address) => address.slice(16)), [
    "0/enter",
    "1/enter",
    "0/leave",
    "1/leave",
  ]);
});
