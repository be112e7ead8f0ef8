// A job's poses, edited: bridged, trimmed, looped, given a root and offset, in that order. It all happens on the neutral
// humanoid, between adapting and fitting, so every rig and every format gets the same result.
import { listWarnings, option, PosewireError, type WarningSet, warningsOf } from "../../errors.ts";
import { kernelsFor } from "../../kernels/backend.ts";
import { BONE_COUNT } from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import { HUMAN_BONES } from "../../pose/humanoid.ts";
import { compose, invert, ORIGIN, type Placement, placePose } from "../../pose/placement.ts";
import { planFor } from "../../rig/plan.ts";
import { neutralBoneOf, type Proportions } from "../../rig/proportions.ts";
import type { Rig } from "../../rig/rig.ts";
import { spaceOf } from "../../rig/skeleton.ts";
import type { PoseSummary } from "../document.ts";
import { Fitter } from "../fitter.ts";
import type { RetargetJob } from "../job.ts";
import type { RetargetSettings } from "../options.ts";
import type { PoseExtras, SolvedFrame } from "../solved.ts";
import { trimmed } from "../trim.ts";
import { bridged } from "./bridge.ts";
import { type Key, type KeyFrame, type KeyFrames, rotationIn, turnBone, type Warn } from "./key.ts";
import { asMade, type Loop, loopOf } from "./loop.ts";
import type { Edits } from "./options.ts";
import { refitted } from "./refit.ts";
import { findCycleRoots, withRoots } from "./roots.ts";
import { startOf } from "./start.ts";

/** A clip of up to this many frames is looked at whole, in case it is a loop. */
const MAX_MADE_LOOP = 4000;

export interface EditRequest {
  readonly edits: Edits;
  readonly rig: Rig;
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
export function refuseMisfits(edits: Edits, rig: Rig, { withSource }: PoseExtras): void {
  const asked = editAsked(edits);
  if (asked && withSource) {
    const fault = `The option ${option(asked)}${asked === "root" ? ' is "motion", which' : ""} edits an animation`;
    throw new PosewireError("invalid-option", `${fault}, and this format holds measurements: leave it out.`);
  }
  for (const [bone] of edits.offsets.filter(([bone]) => rig.bones[bone] === undefined)) {
    const fault = `The option ${option("offset")} names ${bone}, and the rig has no such bone`;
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
async function madeLoop(batches: KeyFrames, body: Proportions): Promise<Loop | KeyFrames> {
  const rest = batches[Symbol.asyncIterator](), taken: KeyFrame[] = [];
  while (taken.length <= MAX_MADE_LOOP) {
    const { done, value } = await rest.next();
    if (done) {
      const keys = taken.flatMap(({ keys }) => keys);
      return asMade(keys, body) ?? framesOf(keys);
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
  body: Proportions,
  warn: Warn,
): Promise<{ batches: KeyFrames; stride?: Placement }> {
  const { root, recenter, loop, bridges, range } = edits;
  const needsRoots = recenter || root === "motion" || root === "in-place";
  const inRange = trimmed(bridged(keysOf(job), bridges, body, warn), range, warn);
  const take = loop
    ? await loopOf(inRange, {
      body,
      mayTurn: root === "motion",
      isPlanted: !isClip && !settings.raw,
      isClip,
      name: job.name,
      warn,
    }) ??
      framesOf([])
    : isClip && needsRoots
    ? await madeLoop(inRange, body)
    : inRange;
  if ("keys" in take && take.stride) {
    if (needsRoots) findCycleRoots(take.keys, take.stride, body);
    return { batches: framesOf(take.keys), stride: take.stride };
  }
  const batches = "keys" in take ? framesOf(take.keys) : take;
  return { batches: needsRoots ? withRoots(batches, body, isClip || !settings.live) : batches };
}

export function editedJob(job: RetargetJob, request: EditRequest): RetargetJob {
  const { edits, rig, settings, extras: { normalization }, isClip, warnings } = request;
  const warn: Warn = (code, message) => warnings.add({ code, message });
  const fitter = new Fitter(kernelsFor(settings.backend), planFor(rig, settings.space));
  const refit = { fitter, space: spaceOf(rig, settings.space), normalization, isRaw: settings.raw && !isClip };
  const rootMotion = edits.root === "motion" && !normalization, recenters = edits.recenter || edits.root === "motion";
  if (edits.root === "motion" && normalization) {
    const format = normalization.toUpperCase();
    warn("no-root-bone", `${format} has no root bone, so the travel stays on the hips. GLB has one.`);
  }

  const offsets = edits.offsets.map(([bone, offset]): [number, Quat] => {
    const index = HUMAN_BONES.indexOf(bone);
    return [index < BONE_COUNT ? neutralBoneOf(fitter.plan.tPose, bone) : index, offset];
  });

  async function* batches(): AsyncGenerator<SolvedFrame[]> {
    const { batches, stride } = await rooted(job, request, fitter.plan.proportions, warn);
    /** From the room to the clip, which everyone shares; and per person, from their root to the one that they start on. */
    let toClip: Placement | undefined, first: { id: string; toStart: Placement } | undefined;
    const place = (key: Key): void => {
      if (!first) {
        const start = startOf(key, fitter.plan.proportions, isClip, stride);
        first = { id: key.id, toStart: compose(invert(key.root!), start) };
        toClip = recenters ? invert(start) : ORIGIN;
      }
      const own = key.id === first.id ? compose(key.root!, first.toStart) : key.root!, root = compose(toClip!, own);
      const takenOut = rootMotion ? root : edits.root === "in-place" ? { ...root, heading: 0 } : ORIGIN;
      placePose(compose(invert(takenOut), toClip!), key.row);
      key.root = rootMotion ? root : undefined;
    };
    for await (const frames of batches) {
      for (const key of frames.flatMap(({ keys }) => keys)) {
        if (key.root) place(key);
        for (const [bone, offset] of offsets) {
          turnBone(key.row, bone, quat.multiply(rotationIn(key.row, bone), offset));
        }
      }
      yield refitted(frames, refit);
    }
  }
  return {
    name: job.name,
    header: rootMotion ? { ...job.header, rootMotion } : job.header,
    get summary(): PoseSummary {
      const { summary } = job;
      return { ...summary, ...listWarnings([...warningsOf(summary), ...warnings.all]) };
    },
    batches: batches(),
  };
}
