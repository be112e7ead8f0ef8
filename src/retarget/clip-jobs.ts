// A BVH, VRMA, FBX or glTF as the input of retargeting: which of its clips are meant, and what the options make of them.
import type { InputOptions } from "../capture/options.ts";
import {
  byPlace,
  listWarnings,
  option,
  PosewireError,
  quote,
  type Warn,
  type Warning,
  WarningSet,
  warningsOf,
} from "../errors.ts";
import type { UriResolver } from "../gltf/uri.ts";
import { atOwnRate, buildClips } from "../motion/clips/build.ts";
import { MAX_KEYS } from "../motion/clips/clip.ts";
import { chooseMotions, listNames, readMotions } from "../motion/clips/load.ts";
import type { Motion } from "../motion/clips/motion.ts";
import { MissingBonesError } from "../rig/read-skeleton.ts";
import type { Rig } from "../rig/rig.ts";
import { descriptionOf } from "../rig/skeleton.ts";
import { ClipRetargeter, frameCountOf } from "./clip-retargeter.ts";
import { POSE_DOCUMENT_VERSION, type PoseHeader, type PoseSummary } from "./document.ts";
import type { RetargetJob } from "./job.ts";
import { backendWarnings, type ClipOptions, resolveOptions, type RetargetSettings } from "./options.ts";
import type { PoseExtras } from "./solved.ts";

interface ClipRequest extends ClipOptions {
  readonly settings: RetargetSettings;
  readonly reading: InputOptions;
  readonly resolve: UriResolver | undefined;
  readonly takesPacks: boolean;
  readonly extras: PoseExtras;
}

/** What a clip is called, and its pose's id, if its file gives it no name. */
const UNNAMED = "clip";
/** In all the clips of one file: a small file cannot ask for unbounded memory. */
const MAX_FRAMES = 2 * MAX_KEYS;
const FOR_SENSORS = ["solver", "live", "smoothing", "body", "follow", "zone"] as const;

function unusedOptionWarnings({ settings, reading }: ClipRequest): Warning[] {
  const defaults = resolveOptions({});
  const given = Object.entries(reading).flatMap(([name, value]) => value === undefined ? [] : name);
  return [...FOR_SENSORS.filter((name) => settings[name] !== defaults[name]), ...given].map((name) => ({
    code: "unused-option",
    message: `The option ${option(name)} is for a sensor's recordings, and does nothing to a clip.`,
  }));
}

function motionsIn(bytes: Uint8Array, request: ClipRequest, warn: Warn): readonly Motion[] {
  const { settings: { root, backend }, clipBones = "", resolve } = request;
  const pairs = clipBones.split(",").filter(Boolean).map((pair) => /^([^=]*)=(.*)$/s.exec(pair)!);
  const boneMap = Object.fromEntries(pairs.map(([, bone, node]) => [bone.trim(), node || null]));
  try {
    const onWarning = (code: string, text: string): void => warn(code, `In the clip's own skeleton: ${text}`);
    return readMotions(bytes, { name: UNNAMED, boneMap, resolve, recording: { root, backend }, onWarning });
  } catch (error) {
    if (error instanceof MissingBonesError) {
      const { missing } = error.report;
      error.message = `No node of the clip's own skeleton was found for ${missing.join(", ")}. Name ` +
        `${missing.length > 1 ? "each" : "it"} in the option ${option("clipBones")}, as ${missing[0]}=NODE.` +
        byPlace({ commandLine: " `posewire inspect` lists the file's nodes.", elsewhere: "" });
    } else if (error instanceof PosewireError) error.message = `Cannot read the input as a clip. ${error.message}`;
    throw error;
  }
}

export function clipJobs(bytes: Uint8Array, rig: Rig, request: ClipRequest): RetargetJob[] {
  const { settings, animation, extras } = request, { fps, space } = settings;
  const warnings = new WarningSet([...warningsOf(rig), ...unusedOptionWarnings(request)]), { warn } = warnings;
  const motions = chooseMotions(motionsIn(bytes, request, warn), animation);
  if (motions.length > 1 && !request.takesPacks) {
    throw new PosewireError(
      "several-clips",
      `The input has ${motions.length} clips, and only GLB, FBX and MD3 hold several: write one, or set the option ` +
        `${option("animation")} to one of ${listNames(motions)}.`,
    );
  }
  // Frames that fall between the source's own need what lies between them.
  const clips = buildClips(fps ? motions : motions.map(atOwnRate), warn);
  const frames = clips.reduce((sum, clip) => sum + frameCountOf(clip, fps), 0);
  if (frames > MAX_FRAMES) {
    const fault = `At ${fps} frames a second the clips have ${frames} frames, and the most is ${MAX_FRAMES}`;
    const remedy = `lower the option ${option("fps")}, or choose one with ${option("animation")}`;
    throw new PosewireError("invalid-option", `${fault}: ${remedy}.`);
  }
  for (const { name, keyedBones, keysRoot, values } of clips) {
    if (!keysRoot && !keyedBones.includes(1) && values.size === 0) {
      warn("still-clip", `The clip ${quote(name)} moves no humanoid bone.`);
    }
  }

  const retargeter = new ClipRetargeter(rig, settings, extras), { kernels, plan } = retargeter.fitter;
  const header: PoseHeader = {
    version: POSE_DOCUMENT_VERSION,
    rig: rig.name,
    space,
    backend: kernels.backend,
    ...descriptionOf(plan),
  };
  const summary: PoseSummary = {
    floor: { source: "none", plane: [0, 1, 0, 0] },
    ...listWarnings([...warnings.all, ...backendWarnings(settings, kernels)]),
  };
  return clips.map((clip) => {
    const name = clip.name === UNNAMED ? undefined : clip.name;
    return { name, header, summary, batches: retargeter.frames(clip, clip.name) };
  });
}
