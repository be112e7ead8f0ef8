// Replaces a bad span of a take with a curve from the pose before it to the pose after it.
import { option, quote, type Warn } from "../../errors.ts";
import { smoothstep } from "../../math/scalar.ts";
import { SAME_SECONDS } from "../../math/time.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Proportions } from "../../rig/proportions.ts";
import { across, type Edges, POSITIONS, ROTATIONS } from "./curves.ts";
import { feetOf, floorDistance, type PlacedFoot, putFeet, STANDING_SPEED } from "./feet.ts";
import { type BodyOf, type Key, type KeyFrame, type KeyFrames, toLocal, writeLocal } from "./key.ts";
import type { TimeSpan } from "./options.ts";

/** Seconds for which a limb keeps the speed that it had. Any longer and it would overshoot. */
const COASTING = 0.4;
/** In legs. A foot that has to go further than `STEP` is lifted by `STEP_HEIGHT` on the way. */
const STEP = 0.15, STEP_HEIGHT = 0.08;
/** In legs. A foot that has to go further glides, which is warned of. */
const LONGEST_STEP = 1.8;
/** Seconds over which the pelvis is let go at each side. */
const EDGE_SECONDS = 0.1;

const mapEdges = <A, B>(edges: Edges<A>, change: (edge: A) => B): Edges<B> => edges.map(change) as unknown as Edges<B>;

/** A foot that is in the same place on both sides stays there. If both have to step, they take turns. */
function footPaths(edges: Edges<PlacedFoot[]>, times: Edges<number>): ((time: number) => PlacedFoot)[] {
  const moved = (edge: number, side: number): number =>
    floorDistance(edges[edge][side].ankle, edges[edge + 1][side].ankle);
  const speed = (edge: number, side: number): number => moved(edge, side) / (times[edge + 1] - times[edge] || Infinity);
  const leads = speed(0, 0) - speed(2, 0) >= speed(0, 1) - speed(2, 1) ? 0 : 1;
  const bothStep = Math.min(moved(1, 0), moved(1, 1)) > STEP;
  return [0, 1].map((side) => {
    const waits = bothStep && side !== leads && speed(0, side) < STANDING_SPEED;
    const lands = bothStep && side === leads && speed(2, side) < STANDING_SPEED;
    const during = [waits ? 0.45 : 0, lands ? 0.55 : 1] as const, ankles = mapEdges(edges, (feet) => feet[side].ankle);
    const isInFlight = Math.min(speed(0, side), speed(2, side)) > STANDING_SPEED;
    const ankle = across(POSITIONS, ankles, times, isInFlight ? Infinity : COASTING, during);
    const rotation = across(ROTATIONS, mapEdges(edges, (feet) => feet[side].rotation), times, COASTING, during);
    const lowest = Math.min(ankles[1][1], ankles[2][1], 0), highest = Math.max(ankles[1][1], ankles[2][1]);
    const lift = Math.max(STEP_HEIGHT * smoothstep(STEP / 3, 2 * STEP, moved(1, side)) - Math.max(highest, 0), 0);
    return (time) => {
      const [x, y, z] = ankle(time), phase = smoothstep(...during, (time - times[1]) / (times[2] - times[1]));
      return { ankle: [x, Math.max(y + 4 * lift * phase * (1 - phase), lowest), z], rotation: rotation(time) };
    };
  });
}

/** One person's keys for the `moments` between their edges. */
function keysAcross(edges: Edges<Key>, moments: readonly number[], body: Proportions): Key[] {
  const times = mapEdges(edges, ({ time }) => time), poses = mapEdges(edges, ({ row }) => toLocal(row));
  const [, from, to] = edges, roots = mapEdges(poses, ({ root }) => root);
  const travel = across(POSITIONS, roots, times, 3 * COASTING), height = across(POSITIONS, roots, times, COASTING);
  const rotations = poses[0].rotations.map((_, bone) =>
    across(ROTATIONS, mapEdges(poses, ({ rotations }) => rotations[bone]), times, COASTING)
  );
  const keys = moments.map((time): Key => {
    const row = from.row.slice(), share = smoothstep(from.time, to.time, time);
    const root = vec3.read(travel(time).with(1, height(time)[1]));
    writeLocal(row, { root, rotations: rotations.map((curve) => curve(time)) });
    const values = from.values && Object.fromEntries(
      Object.entries(from.values).map(([name, value]) => [name, value + share * ((to.values?.[name] ?? 0) - value)]),
    );
    return { id: from.id, time, row, values };
  });
  const paths = footPaths(mapEdges(edges, ({ row }) => feetOf(row, body)), times);
  const freedom = (time: number): number => smoothstep(0, EDGE_SECONDS, Math.min(time - from.time, to.time - time));
  putFeet(keys, moments.map((time) => paths.map((path) => path(time))), body, (a, b) => Math.abs(a - b), freedom);
  return keys;
}

const about = ([from, to]: TimeSpan): string => `The span ${from}-${to} of the option ${option("bridge")}`;

/** Whoever is on both sides gets a key in every frame inside, even where they were lost. */
function bridge(
  span: TimeSpan,
  [before, inside, after]: readonly (readonly KeyFrame[])[],
  bodyOf: BodyOf,
  warn: Warn,
): void {
  const leave = (reason: string): void => warn("not-bridged", `${about(span)} ${reason}.`);
  if (inside.length === 0) return leave("has no frame in it, so nothing was bridged: check its seconds");
  const find = (frame: KeyFrame | undefined, id: string): Key | undefined => frame?.keys.find((key) => key.id === id);
  const ids = new Set([...before.slice(-1), ...inside].flatMap(({ keys }) => keys.map(({ id }) => id)));
  if (ids.size === 0) leave("has nobody in it or just before it, so nothing was bridged: widen it");
  for (const id of ids) {
    const from = find(before.at(-1), id), to = find(after[0], id), body = bodyOf(id);
    if (!from || !to) {
      const remedy = `widen it, or cut it off with ${option(from ? "to" : "from")}`;
      leave(
        `has no pose of ${quote(id)} just ${from ? "after" : "before"} it, so they were left as they are: ${remedy}`,
      );
      continue;
    }
    const edges = [find(before.at(-2), id) ?? from, from, to, find(after[1], id) ?? to] as const;
    keysAcross(edges, inside.map(({ time }) => time), body).forEach((key, i) => {
      const { keys } = inside[i], at = keys.findIndex((other) => other.id === id);
      keys[at < 0 ? keys.length : at] = key;
    });
    const landed = feetOf(to.row, body);
    if (feetOf(from.row, body).some(({ ankle }, side) => floorDistance(ankle, landed[side].ankle) > LONGEST_STEP)) {
      warn("bridge-glides", `${about(span)} covers more than a stride, so the feet glide across it: shorten it.`);
    }
  }
}

/** A span's frames wait until the two after it are in. */
export async function* bridged(
  batches: KeyFrames,
  spans: readonly TimeSpan[],
  bodyOf: BodyOf,
  warn: Warn,
): KeyFrames {
  const left = [...spans], waiting: KeyFrame[] = [];
  let before: KeyFrame[] = [];
  const release = (count: number): KeyFrame[] => {
    const frames = waiting.splice(0, count < 0 ? waiting.length : count);
    // Copies, because later steps change the rows.
    const copies = frames.slice(-2).map(({ time, keys }) => (
      { time, keys: keys.map((key) => ({ ...key, row: key.row.slice() })) }
    ));
    before = [...before, ...copies].slice(-2);
    return frames;
  };
  function* finished(isEnd: boolean): Generator<KeyFrame[]> {
    for (; left.length > 0; left.shift()) {
      const [from, to] = left[0];
      yield release(waiting.findIndex(({ time }) => time >= from - SAME_SECONDS));
      const count = waiting.filter(({ time }) => time <= to + SAME_SECONDS).length;
      if (!isEnd && waiting.length < count + 2) return;
      // Spans with no frame between them are one.
      if (count > 0 && waiting[count]?.time >= left[1]?.[0] - SAME_SECONDS) {
        left[1] = [from, left[1][1]];
        continue;
      }
      const after = waiting.slice(count, count + 2).filter(({ time }) => !(time >= left[1]?.[0] - SAME_SECONDS));
      bridge(left[0], [before, waiting.slice(0, count), after], bodyOf, warn);
    }
    yield release(waiting.length);
  }
  for await (const frames of batches) {
    for (const frame of frames) waiting.push(frame);
    yield* finished(false);
  }
  yield* finished(true);
}
