// From a sensor frame to a receiver's bones: the real service sends to a UDP port that the test owns.
import assert from "node:assert/strict";
import { createSocket, Socket } from "node:dgram";
import { on, once } from "node:events";
import { Vector3 } from "three";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { VmcSender } from "../../src/server/stages/vmc-sender.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { needs, sharedPath } from "../support/needs.ts";
import { startService } from "../support/service.ts";
import { decodeVmc, receivedBones, worldPosition } from "../support/vmc-receiver.ts";

/**
 * A simulated person faces a level sensor, so in camera space their front is −Z and their right +X. The right arm
 * points at the sensor and the left one out to the side.
 */
function reaching() {
  const [frame] = simulateFrames({ action: "stand", pitch: 0 });
  const { joints } = frame.bodies.find(({ tracked }) => tracked);
  for (const [shoulder, arm, [x, z]] of [[8, [9, 10, 11, 24, 23], [0, -1]], [4, [5, 6, 7, 22, 21], [-1, 0]]]) {
    const { cameraX, cameraY, cameraZ } = joints[shoulder];
    [0.27, 0.51, 0.58, 0.6, 0.66].forEach((reach, i) => {
      Object.assign(joints[arm[i]], { cameraX: cameraX + reach * x, cameraY, cameraZ: cameraZ + reach * z });
    });
  }
  for (const joint of joints) {
    Object.assign(joint, { orientationX: 0, orientationY: 0, orientationZ: 0, orientationW: 0 });
  }
  return { bodies: frame.bodies, floorClipPlane: frame.floorClipPlane };
}

/** A service that sends VMC to a socket of the test's. */
async function startSender(args) {
  await using stack = new AsyncDisposableStack();
  const socket = stack.use(createSocket("udp4").bind(0, "127.0.0.1"));
  await once(socket, "listening");
  const datagrams = stack.adopt(on(socket, "message"), (each) => each.return());
  const { url } = stack.use(await startService({ args: ["--vmc", `127.0.0.1:${socket.address().port}`, ...args] }));
  return Object.assign(stack.move(), { socket, datagrams, url });
}

async function assertReaches({ socket, datagrams, url }, rigs) {
  const send = async (method, path, body) => {
    const response = await fetch(`${url}/v1/${path}`, { method, body }), text = await response.text();
    assert(response.ok, text);
    return JSON.parse(text);
  };
  for (const { file, ...settings } of rigs) {
    if (file) await send("PUT", `rigs/${settings.rig}`, await Deno.readFile(sharedPath(`data/rigs/${file}`)));
    await send("PUT", "stages/main", JSON.stringify({ raw: true, ...settings }));
    await send("POST", "stages/main/frames", JSON.stringify(reaching()));

    // Datagrams may overtake one another, so the frame is whole when every bone has come.
    const { animated } = await send("GET", `rigs/${settings.rig}`), messages = [];
    const timer = setTimeout(() => socket.emit("error", new Error("No whole frame came.")), 20000);
    while (receivedBones(messages).size < animated.length + 1) {
      messages.push(...decodeVmc([(await datagrams.next()).value[0]]));
    }
    clearTimeout(timer);

    const bones = receivedBones(messages), place = (name) => worldPosition(bones.get(name));
    for (const [side, direction] of [["Right", new Vector3(0, 0, 1)], ["Left", new Vector3(-1, 0, 0)]]) {
      const arm = place(`${side}Hand`).sub(place(`${side}UpperArm`));
      assert(arm.angleTo(direction) < Math.PI / 90, `${settings.rig}: the ${side} arm lies along ${arm.toArray()}`);
    }
    assert(place("RightUpperLeg").x > place("LeftUpperLeg").x);
    const head = place("Head").y, foot = place("LeftFoot").y;
    assert(head > 0.8 && head < 2.2 && foot > 0 && foot < 0.3, `${settings.rig}: head at ${head}, foot at ${foot}`);
  }
}

const BUILT_IN = [{ rig: "mannequin" }, { rig: "unity-chan" }, { rig: "unity-chan", space: "unity" }];
const REAL = ["vrm0_cool_loops.vrm", "vrm1_debug_robot.vrm", "vrm1beta_human_male.vrm", "unreal_names_male.glb"]
  .map((file) => ({ rig: file.split(".")[0], file }));

for (const mode of ["original", "normalized", "godot"]) {
  Deno.test(`--vmc, ${mode}: a right hand held forward arrives forward, in Unity's axes`, async (t) => {
    await using sender = await startSender(mode === "original" ? [] : ["--vmc-rotations", mode]);
    await assertReaches(sender, BUILT_IN);
    const name = "so it does on real VRM 0.x, VRM 1.0 and GLB rigs";
    await t.step({ name, ...needs("shared"), fn: () => assertReaches(sender, REAL) });
  });
}

Deno.test("a closed port, as Windows reports it, is no failure, and a network that is down is one", async () => {
  await using stack = new AsyncDisposableStack();
  const sender = await VmcSender.open({ host: "127.0.0.1", port: 39539, mode: "original" }),
    { send } = Socket.prototype;
  stack.defer(() => sender.close());
  stack.defer(() => void (Socket.prototype.send = send));
  const failureAfter = (syscall, code) => {
    Socket.prototype.send = function (_packet, _port, _address, done) {
      const error = Object.assign(new Error(`${syscall} ${code}`), { syscall, code });
      if (syscall === "send") done(error);
      else this.emit("error", error);
    };
    const resolved = { rig: builtInRig("mannequin"), rigByPerson: new Map(), settings: { space: "gltf" } };
    sender.send({ time: 0, poses: [] }, resolved);
    return sender.failure;
  };
  assert.equal(failureAfter("recvmsg", "ECONNRESET"), undefined);
  assert.equal(failureAfter("recvmsg", "UNKNOWN"), undefined);
  assert.equal(failureAfter("send", "ECONNRESET"), undefined);
  assert.match(failureAfter("send", "ENETUNREACH"), /^Cannot send VMC to 127.0.0.1:39539: send ENETUNREACH/);
});
