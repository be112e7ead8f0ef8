// A job's poses, edited: bridged, trimmed, looped, given a root and offset, in that order. It all happens on the neutral
// humanoid, between adapting and fitting, so every rig and every format gets the same result.
import { option, PosewireError, type Warn, type WarningSet, withWarnings } from "../../errors.ts";
import { kernelsFor } from "../../kernels/backend.ts";
import { BONE_COUNT } from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { HUMAN_BONES } from "../../pose/humanoid.ts";
import { compose, invert, ORIGIN, type Placement, placePose } from "../../pose/placement.ts";
import { planFor } from "../../rig/plan.ts";
import { neutralBoneOf } from "../../rig/proportions.ts";
import type { Rig } from "../../rig/rig.ts";
import { spaceOf } from "../../rig/space.ts";
import type { PoseSummary } from "../document.ts";
import { Fitter } from "../fitter.ts";
import type { RetargetJob } from "../job.ts";
import type { RetargetSettings } from "../options.ts";
import type { PoseExtras, SolvedFrame } from "../solved.ts";
import { trimmed } from "../trim.ts";
import { bridged } from "./bridge.ts";
import { type BodyOf, type Key, type KeyFrame, type KeyFrames, rotationIn, setBoneRotation } from "./key.ts";
import { asMade, type Loop, loopOf } from "./loop.ts";
import type { Edits } from "./options.ts";
import { type Refit, refitted } from "./refit.ts";
import { findCycleRoots, withRoots } from "./roots.ts";
import { startOf } from "./start.ts";

/** A clip of up to this many frames is looked at whole, in case it is a loop. */
const MAX_MADE_LOOP = 4000;

interface EditRequest {
  readonly edits: Edits;
  readonly rig: Rig;
  /** For the people who have another rig. */
  readonly rigByPerson: ReadonlyMap<string, Rig>;
  readonly settings: RetargetSettings;
  readonly extras: PoseExtras;
  readonly isClip: boolean;
  /** Shared by the clips of one file. */
  readonly warnings: WarningSet;
}

/** The name of an option that only an edit can carry out, if any is given. */
function editAsked({ root, recenter, loop, bridges, offsets }: Edits): string | undefined {
  const given = { loop, recenter, bridge: bridges[0], offset: offsets[0], root: root === "motion" };
  return Object.entries(given).find(([, value]) => value)?.[0];
}

/** With no look-ahead, the retargeter keeps people in place by itself, as on a stage. */
export const needsEditing = (edits: Edits, { withSource }: PoseExtras, isLive: boolean): boolean =>
  editAsked(edits) !== undefined || (edits.root === "in-place" && !withSource && !isLive);

/** Refuses what cannot be done to this rig, or in this format. */
export function refuseUnsuitedEdits(edits: Edits, rig: Rig, { withSource }: PoseExtras): void {
  const asked = editAsked(edits);
  if (asked && withSource) {
    const fault = `The option ${option(asked)}${asked === "root" ? ' is "motion", which' : ""} edits an animation`;
    throw new PosewireError("invalid-option", `${fault}, and this format holds measurements: leave it out.`);
  }
  const missing = edits.offsets.map(([bone]) => bone).find((bone) => rig.bones[bone] === undefined);
  if (missing) {
    const fault = `The option ${option("offset")} names ${missing}, and the rig has no such bone`;
    throw new PosewireError("invalid-option", `${fault}: choose one that \`posewire inspect\` lists for it.`);
  }
}

async function* keysOf({ batches }: RetargetJob): KeyFrames {
  for await (const frames of batches) {
    yield frames.map(({ time, poses }) => ({
      time,
      // A copy, since resampling may give one pose to two frames.
      keys: poses.map(({ id, neutral, scene }) => ({ id, time, row: neutral!.slice(), values: scene?.values })),
    }));
  }
}

async function* framesOf(keys: readonly Key[]): KeyFrames {
  yield keys.map((key) => ({ time: key.time, keys: [key] }));
}

/** Holds back a short clip to see whether it is a loop, whose root must then close too. */
async function madeLoop(batches: KeyFrames, bodyOf: BodyOf): Promise<Loop | KeyFrames> {
  const rest = batches[Symbol.asyncIterator](), taken: KeyFrame[] = [];
  while (taken.length <= MAX_MADE_LOOP) {
    const { done, value } = await rest.next();
    if (done) {
      const keys = taken.flatMap(({ keys }) => keys);
      return asMade(keys, bodyOf(keys[0]?.id)) ?? framesOf(keys);
    }
    taken.push(...value);
  }
  return (async function* (): KeyFrames {
    yield taken.splice(0);
    yield* { [Symbol.asyncIterator]: () => rest };
  })();
}

/** The take's frames with their roots, if it is to have any, and its stride if it is a cycle. */
async function rooted(
  job: RetargetJob,
  { edits, settings, isClip }: EditRequest,
  bodyOf: BodyOf,
  warn: Warn,
): Promise<{ batches: KeyFrames; stride?: Placement }> {
  const { root, recenter, loop, bridges, range } = edits;
  const needsRoots = recenter || root === "motion" || root === "in-place";
  const inRange = trimmed(bridged(keysOf(job), bridges, bodyOf, warn), range, warn);
  let take: Loop | KeyFrames = inRange;
  if (loop) {
    const mayTurn = root === "motion", isPlanted = !isClip && !settings.raw;
    take = await loopOf(inRange, { bodyOf, mayTurn, isPlanted, isClip, name: job.name, warn }) ?? framesOf([]);
  } else if (isClip && needsRoots) take = await madeLoop(inRange, bodyOf);
  if ("keys" in take && take.stride) {
    if (needsRoots) findCycleRoots(take.keys, take.stride, bodyOf(take.keys[0].id));
    return { batches: framesOf(take.keys), stride: take.stride };
  }
  const batches = "keys" in take ? framesOf(take.keys) : take;
  return { batches: needsRoots ? withRoots(batches, bodyOf, isClip || !settings.live) : batches };
}

/** What it takes to edit the poses of those who have one rig. */
interface RigEdit extends Refit {
  /** The option `offset`, by index into `HUMAN_BONES`. */
  readonly offsets: readonly (readonly [bone: number, rotation: Quat])[];
}

function refitFor(own: Rig, { edits, rig, settings, extras, isClip }: EditRequest): RigEdit {
  const fitter = new Fitter(kernelsFor(settings.backend), planFor(own, settings.space));
  return {
    rig: own.name === rig.name ? undefined : own.name,
    fitter,
    space: spaceOf(own, settings.space),
    normalization: extras.normalization,
    isRaw: settings.raw && !isClip,
    offsets: edits.offsets.map(([bone, offset]) => {
      const index = HUMAN_BONES.indexOf(bone);
      return [index < BONE_COUNT ? neutralBoneOf(fitter.plan.tPose, bone) : index, offset];
    }),
  };
}

export function editedJob(job: RetargetJob, request: EditRequest): RetargetJob {
  const { edits, rig, rigByPerson, settings, extras: { normalization }, isClip, warnings } = request;
  const { warn } = warnings;
  const refits = new Map([rig, ...rigByPerson.values()].map((own) => [own, refitFor(own, request)]));
  const refitOf = (id: string): RigEdit => refits.get(rigByPerson.get(id) ?? rig)!;
  const bodyOf: BodyOf = (id) => refitOf(id).fitter.plan.proportions;
  /** A floor that all share is measured in each character's own legs. */
  const unitOf = (id: string): number => settings.root === "sensor" ? refitOf(id).fitter.plan.tPose.legLength : 1;
  const rootMotion = edits.root === "motion" && !normalization, recenters = edits.recenter || edits.root === "motion";
  if (edits.root === "motion" && normalization) {
    const format = normalization.toUpperCase();
    warn("no-root-bone", `${format} has no root bone, so the travel stays on the hips. GLB has one.`);
  }

  async function* batches(): AsyncGenerator<SolvedFrame[]> {
    const { batches, stride } = await rooted(job, request, bodyOf, warn);
    /** The first person seen. `toStart` corrects their own root, and `toOrigin` moves everyone. */
    let first: { id: string; toStart: Placement; toOrigin: Placement } | undefined;
    const place = (key: Key): void => {
      if (!first) {
        const start = startOf(key, bodyOf(key.id), isClip, stride);
        const toOrigin = recenters ? invert(start) : ORIGIN;
        first = { id: key.id, toStart: compose(invert(key.root!), start), toOrigin };
      }
      const { toStart, toOrigin } = first, scale = unitOf(first.id) / unitOf(key.id);
      const move = { ...toOrigin, x: scale * toOrigin.x, z: scale * toOrigin.z };
      const own = key.id === first.id ? compose(key.root!, toStart) : key.root!, root = compose(move, own);
      const takenOut = rootMotion ? root : edits.root === "in-place" ? { ...root, heading: 0 } : ORIGIN;
      placePose(compose(invert(takenOut), move), key.row);
      key.root = rootMotion ? root : undefined;
    };
    for await (const frames of batches) {
      for (const key of frames.flatMap(({ keys }) => keys)) {
        if (key.root) place(key);
        for (const [bone, offset] of refitOf(key.id).offsets) {
          setBoneRotation(key.row, bone, quat.multiply(rotationIn(key.row, bone), offset));
        }
      }
      yield refitted(frames, refitOf);
    }
  }
  return {
    name: job.name,
    header: rootMotion ? { ...job.header, rootMotion } : job.header,
    get summary(): PoseSummary {
      return withWarnings(job.summary, warnings.all);
    },
    batches: batches(),
  };
}
