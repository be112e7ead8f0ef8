// Posts a 100 MB recording again and again, from a process of its own, and prints the seconds that each took.
import { Client, post } from "./client.ts";
import { asJson, framesOf } from "./frames.ts";
import { MEGABYTE } from "./servers.ts";

const frames = Math.ceil(100 * MEGABYTE / (asJson(framesOf(400)).length / 400));
const request = post("/v1/retarget", asJson(framesOf(frames)));
using client = await Client.open(Number(Deno.args[0]));
while (true) {
  const began = performance.now();
  await client.send(request);
  console.log((performance.now() - began) / 1000);
}
