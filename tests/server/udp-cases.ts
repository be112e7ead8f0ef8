import assert from "node:assert/strict";
import { createSocket } from "node:dgram";
import { UdpSender } from "../../src/server/stages/udp-sender.ts";
import { eventually } from "./support.ts";

Deno.test("datagrams leave in order, from the very first", async () => {
  const receiver = createSocket("udp4"), received = [], numbers = [1, 2, 3, 4];
  using _ = { [Symbol.dispose]: () => receiver.close() };
  await new Promise((resolve) =>
    receiver.on("message", ([first]) => received.push(first)).bind(0, "127.0.0.1", resolve)
  );
  const sender = await UdpSender.open({ host: "127.0.0.1", port: receiver.address().port }, "OSC");
  sender.send(numbers.map((number) => Uint8Array.of(number)));
  await sender.close();
  await eventually(() => received.length === numbers.length);
  assert.deepEqual(received, numbers);
});
