// Makes one kind of heavy request again and again, from a process of its own. It prints a line when it is about to
// begin, and then the seconds that each round took.
import { Viewer } from "./client.ts";
import { HEAVY_REQUESTS, HEAVY_STAGE, type Send, type Watch } from "./heavy-requests.ts";

const [port, kind] = Deno.args, round = await HEAVY_REQUESTS[kind]();

const send: Send = async (method, path, body, status) => {
  const response = await fetch(`http://127.0.0.1:${port}${path}`, { method, body: body as BodyInit });
  if (status ? response.status === status : response.ok) return await response.body?.pipeTo(new WritableStream());
  throw new Error(`${method} ${path} answered ${response.status}: ${await response.text()}`);
};

const watch: Watch = async (poses) => {
  using viewer = await Viewer.open(Number(port), `${HEAVY_STAGE}/poses`);
  while (viewer.arrivals.length < poses) await new Promise((resolve) => setTimeout(resolve, 10));
};

console.log("ready");
for (let count = 0;; count++) {
  const began = performance.now();
  await round(send, count, watch);
  console.log((performance.now() - began) / 1000);
}
