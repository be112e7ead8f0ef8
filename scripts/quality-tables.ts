// Runs Posewire on a folder of real data, and sets the figures of the scorers in quality/ against their goals.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { chunkFromFrames } from "../src/capture/read.ts";
import { convert } from "../src/library/recordings.ts";
import type { PoseSummary } from "../src/retarget/document.ts";
import type { RetargetInput } from "../src/retarget/options.ts";
import { Retargeter } from "../src/retarget/retargeter.ts";
import { toPoseFrame } from "../src/retarget/solved.ts";
import { builtInRig } from "../src/rig/built-in.ts";
import { readRig } from "../src/rig/load.ts";
import type { Rig } from "../src/rig/rig.ts";
import { markdownTable } from "./markdown.ts";
import { angleErrors } from "./quality/angles.ts";
import { clearance } from "./quality/clearance.ts";
import { type Goal, type Goals, isWithin, MARKER_GOALS, SENSOR_GOALS, upTo } from "./quality/goals.ts";
import { type Figures, mean } from "./quality/math.ts";
import type { PoseDocument } from "./quality/poses.ts";
import { framesOf, type KinectFrame, type KinectRecording } from "./quality/recording.ts";
import { score } from "./quality/score.ts";
import { type MarkedTake, scoreAgainstMarkers } from "./quality/truth.ts";

export interface Measured {
  /** In Markdown. */
  readonly table: string;
  /** The goals that were missed. */
  readonly misses: string[];
}

/** The skinned models in rigs/, and whether each is of a human build. */
const MODELS = {
  "unreal_names_male.glb": true,
  "vrm0_cool_loops.vrm": true,
  "vrm1beta_human_male.vrm": true,
  "kaykit_mage.glb": false,
  "bunny.glb": false,
};

const MODES = [["live", { live: true }], ["whole", {}]] as const;
/** The people in truth/ whom nothing was tuned on. */
export const HELD_OUT = ["s04", "s05"];

export function readJson<T>(path: string): T {
  const bytes = readFileSync(path);
  return JSON.parse(new TextDecoder().decode(path.endsWith(".gz") ? gunzipSync(bytes) : bytes));
}

function readAll<T>(folder: string, names: RegExp): T[] {
  return readdirSync(folder).filter((name) => names.test(name)).sort().map((name) => readJson<T>(join(folder, name)));
}

const readRecordings = (data: string): KinectRecording[] => readAll(join(data, "recordings"), /^kinect2_.*\.json$/);

/** The takes with optical markers, of everyone or of the subjects named, such as `s04`. */
export function readMarkedTakes(data: string, subjects: readonly string[] = []): MarkedTake[] {
  return readAll(join(data, "truth"), new RegExp(`(${subjects.join("|")})\\.json\\.gz$`));
}

export function posesOf(
  recording: KinectRecording,
  options: RetargetInput,
  rig: Rig = builtInRig("mannequin")!,
): PoseDocument & PoseSummary {
  const retargeter = new Retargeter(rig, options);
  const solved = [...retargeter.push(chunkFromFrames(framesOf(recording))), ...retargeter.finish()];
  return { ...retargeter.header, frames: solved.map(toPoseFrame), ...retargeter.summary };
}

function againstGoals(goals: Goals, baseline: readonly [name: string, Figures], byMode: readonly Figures[]): Measured {
  const misses: string[] = [];
  const rows = Object.entries(goals).map(([figure, [meaning, live, whole = live]]) => {
    const cells = [live, whole].flatMap(([min, max], mode) => {
      const value = byMode[mode][figure];
      if (!isWithin(value, [min, max])) misses.push(`${figure} ${MODES[mode][0]}: ${value}`);
      return [value, min === 0 ? `≤ ${max}` : `${min} to ${max}`];
    });
    return [`\`${figure}\``, meaning, baseline[1][figure], ...cells];
  });
  return {
    table: markdownTable(["Figure", "Meaning", baseline[0], "Live", "Goal", "Whole file", "Goal"], rows),
    misses,
  };
}

/** A take has no figure for what it does not show, such as a bent elbow. */
function meanFigures(all: readonly Figures[]): Figures {
  const meanOf = (name: string): number => mean(all.map((figures) => figures[name]).filter(Number.isFinite));
  return Object.fromEntries(Object.keys(all[0]).map((name) => [name, meanOf(name)]));
}

/** The figures of each kinect2 recording. */
export function scoreRecordings(data: string, options: RetargetInput, rig = "mannequin"): Figures[] {
  return readRecordings(data).map((recording) =>
    score(recording, posesOf(recording, options, builtInRig(rig)), options)
  );
}

/** Means over the kinect2 recordings, on the mannequin, with the arms as sensed. */
export function measureAgainstSensor(data: string): Measured {
  const means = (options: RetargetInput): Figures =>
    meanFigures(scoreRecordings(data, { contacts: false, ...options }));
  const copied = means({ solver: "orientation", raw: true });
  return againstGoals(SENSOR_GOALS, ["Copied", copied], MODES.map(([, options]) => means(options)));
}

/** The scorer levels by the sensor's floor plane. A recording that has none is given Posewire's estimate. */
function withFloor(frames: readonly KinectFrame[]): KinectFrame[] {
  const [x, y, z, w] = posesOf(frames, { raw: true }).floor.plane;
  return frames.map((frame) => ({ ...frame, floorClipPlane: { x, y, z, w } }));
}

/** The same figures for performers whom nothing was tuned on. Each performer's takes count as one. */
export function measureHeldOut(data: string): Measured {
  const bodies = readJson<KinectFrame["bodies"]>(join(data, "recordings/kinectron_demo.json"));
  const performers = [
    [bodies.map((body) => ({ bodies: [{ ...body, tracked: true }] }))],
    ...HELD_OUT.map((subject) => readMarkedTakes(data, [subject]).map(({ frames }) => frames)),
  ].map((takes) => takes.map(withFloor));
  const means = (options: RetargetInput): Figures =>
    meanFigures(
      performers.map((takes) =>
        meanFigures(takes.map((take) => score(take, posesOf(take, { contacts: false, ...options }))))
      ),
    );
  // Exercises on the spot hardly travel, and a slope on next to nothing says nothing.
  const goals = Object.fromEntries(Object.entries(SENSOR_GOALS).filter(([figure]) => !figure.startsWith("travel")));
  return againstGoals(
    goals,
    ["Copied", means({ solver: "orientation", raw: true })],
    MODES.map(([, options]) => means(options)),
  );
}

/** How far the CSV's cleaned angles are from the markers', for a whole file. These have no goals. */
export async function measureAngles(data: string): Promise<Measured> {
  const pairs: [MarkedTake, string][] = [];
  for (const take of readMarkedTakes(data)) {
    const { files: [{ bytes }] } = await convert(JSON.stringify(take.frames), { format: "csv" });
    pairs.push([take, new TextDecoder().decode(bytes)]);
  }
  const rows = Object.entries(angleErrors(pairs)).map(([name, figures]) => [`\`${name}\``, ...Object.values(figures)]);
  return {
    table: markdownTable(["Angle", "Bias", "Median", "95th percentile", "Spread", "`measured`, %"], rows),
    misses: [],
  };
}

/** The marked takes, pooled, on the mannequin. */
export function measureAgainstMarkers(data: string, subjects?: readonly string[]): Measured {
  const takes = readMarkedTakes(data, subjects);
  const pooled = (options: RetargetInput): Figures =>
    scoreAgainstMarkers(takes.map((take) => [take, posesOf(take, options)]));
  return againstGoals(MARKER_GOALS, ["`--raw`", pooled({ raw: true })], MODES.map(([, options]) => pooled(options)));
}

/** Per model and mode: the worst of the kinect2 recordings and the simulated clap, and the recordings' mean scores. */
export function measureOnMeshes(data: string): Measured {
  const recordings = readRecordings(data), misses: string[] = [];
  const clap = readJson<KinectRecording>(join(data, "cases/clap_then_hands_on_hips.json"));
  const names = ["insidePct", "handGapCm", "palmsApartCm", "armDeg", "jitter", "popsPct"];
  const rows = Object.entries(MODELS).flatMap(([file, isHuman]) => {
    const model = readFileSync(join(data, "rigs", file)), rig = readRig(model, { name: file });
    const goals: Record<string, Goal> = {
      insidePct: upTo(isHuman ? 2 : 10),
      palmsApartCm: [1, Infinity],
      ...isHuman && { handGapCm: upTo(2), armDeg: upTo(6), jitter: upTo(0.6), popsPct: upTo(0.5) },
    };
    return MODES.map(([mode, options]) => {
      const takes = [clap, ...recordings].map((recording) => ({ recording, poses: posesOf(recording, options, rig) }));
      const onMesh = takes.map(({ recording, poses }) => clearance(model, poses, recording));
      const figures: Figures = {
        ...meanFigures(takes.slice(1).map(({ recording, poses }) => score(recording, poses))),
        insidePct: Math.max(...onMesh.map(({ insidePct }) => insidePct)),
        handGapCm: Math.max(...onMesh.filter(({ met }) => met > 0).map(({ handGapCm }) => handGapCm)),
        palmsApartCm: onMesh[0].palmsApartCm,
      };
      for (const [figure, goal] of Object.entries(goals)) {
        if (!isWithin(figures[figure], goal)) misses.push(`${figure} ${mode} on ${file}: ${figures[figure]}`);
      }
      return [`\`${file}\``, mode, ...names.map((name) => figures[name])];
    });
  });
  return { table: markdownTable(["Model", "Mode", ...names.map((name) => `\`${name}\``)], rows), misses };
}
