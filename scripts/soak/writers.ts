// The clients that write to the service: a bridge, and others that swap rigs, swap scenes and record.
import assert from "node:assert/strict";
import { join } from "node:path";
import { BODY_SLOTS, SENSOR_RATE } from "../../src/capture/frame.ts";
import { simulateFrames } from "../../src/capture/simulator/simulator.ts";
import { builtInRig } from "../../src/rig/built-in.ts";
import { sleep } from "../../src/server/time.ts";
import { seededRandom, type SoakRun, STAGE } from "./run.ts";

const FRAMES_PER_BRIDGE_RUN = 45 * SENSOR_RATE;
const FRAMES_PER_REPEAT = 100;

/** Each of the sensor's slots is filled for a while by a person with a new id, then empty for a while. */
export async function postFrames(run: SoakRun, seed: number): Promise<void> {
  const random = seededRandom(seed), slots = Array.from({ length: BODY_SLOTS }, () => ({ id: "", until: 0 }));
  let due = performance.now(), frames = 0, lastId = 72057594037928000n;
  for (const frame of simulateFrames({ people: BODY_SLOTS, duration: Infinity, noise: 1 })) {
    if (run.signal.aborted) return;
    const bodies = frame.bodies.map((body, bodyIndex) => {
      const slot = slots[bodyIndex];
      if (frames >= slot.until) {
        slot.id = slot.id ? "" : String(++lastId);
        slot.until = frames + SENSOR_RATE * (slot.id ? random(3, 25) : random(0.2, 4));
        if (slot.id) run.count("people came");
      }
      return slot.id && body.tracked ? { ...body, trackingId: slot.id } : { bodyIndex, tracked: false };
    });
    const sequence = frames % FRAMES_PER_BRIDGE_RUN, source = `run-${frames - sequence}`;
    if (sequence === 0) run.count("bridge starts");
    const body = { ...frame, bodies, source, sequence, time: sequence / SENSOR_RATE }, sentAt = performance.now();
    const post = async (): Promise<number> => JSON.parse(await run.call("POST", `${STAGE}/frames`, body)).accepted;
    assert.equal(await post(), 1, "A new frame was dropped.");
    run.count("frames posted");
    if (++frames % FRAMES_PER_REPEAT === 0) {
      // A stage forgets a sender after a second, which a busy machine may let pass.
      assert.ok(await post() === 0 || performance.now() - sentAt > 1000, "A repeated frame was played.");
      run.count("frames repeated");
    }
    due = Math.max(due + 1000 / SENSOR_RATE, performance.now() - 250);
    await sleep(Math.max(0, due - performance.now()));
  }
}

function rigFile(size: number): object {
  const { nodes } = builtInRig("mannequin")!;
  const skeleton = nodes.map(({ name, parent, translation, rotation }) => (
    { name, parent: nodes[parent]?.name ?? null, translation: translation.map((value) => value * size), rotation }
  ));
  return { version: 1, skeleton };
}

/** Every rig is new and the last is deleted, so whatever clings to an old one shows as growth. */
export async function swapRigs(run: SoakRun, seed: number): Promise<void> {
  const random = seededRandom(seed);
  for (let round = 0; !run.signal.aborted; round++) {
    const name = `rig-${round}`, [first] = JSON.parse(await run.call("GET", STAGE)).status.people;
    await run.call("PUT", `/v1/rigs/${name}`, rigFile(random(0.5, 2)));
    const [rig, other] = round % 3 === 0 ? ["unity-chan", name] : [name, "mannequin"];
    await run.call("PUT", STAGE, { rig, rigByPerson: first ? { [first]: other } : {}, mirror: round % 4 === 0 });
    if (round > 0) await run.call("DELETE", `/v1/rigs/rig-${round - 1}`);
    run.count("rigs swapped");
    await sleep(random(500, 3000), run.signal);
  }
}

/** On a stage of its own, and watched, since a scene runs only then. */
export async function swapScenes(run: SoakRun): Promise<void> {
  const { scenes } = JSON.parse(await run.call("GET", "/v1/scenes")), stage = "/v1/stages/scenes";
  const feed = await fetch(`${run.url}${stage}/poses?token=${run.viewToken}&fps=2`);
  const watching = feed.body!.pipeTo(new WritableStream(), { signal: run.signal })
    .catch((error) => run.signal.aborted || run.fail(error));
  for (let round = 0; !run.signal.aborted; round++) {
    await run.call("PUT", stage, { scene: scenes[round % scenes.length].scene });
    run.count("scenes swapped");
    await sleep(3000, run.signal);
  }
  await watching;
}

export async function record(run: SoakRun): Promise<void> {
  while (!run.signal.aborted) {
    await run.call("POST", `${STAGE}/recording`);
    await sleep(3000, run.signal);
    const { name } = JSON.parse(await run.call("DELETE", `${STAGE}/recording`));
    await Deno.remove(join(run.data, "recordings", `${name}.jsonl`));
    run.count("recordings made");
    await sleep(7000, run.signal);
  }
}
