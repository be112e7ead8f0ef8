// Runs Posewire on a folder of real data, and sets the figures of the scorers in quality/ against their goals.
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { gunzipSync } from "node:zlib";
import { chunkFromFrames } from "../src/capture/read.ts";
import { type RetargetInput, retargetOptionsSchema } from "../src/retarget/options.ts";
import { Retargeter } from "../src/retarget/retargeter.ts";
import { toPoseFrame } from "../src/retarget/solved.ts";
import { builtInRig } from "../src/rig/built-in.ts";
import { readRig } from "../src/rig/load.ts";
import type { Rig } from "../src/rig/rig.ts";
import { clearance } from "./quality/clearance.ts";
import { type Figures, mean } from "./quality/math.ts";
import type { PoseDocument } from "./quality/poses.ts";
import { framesOf, type Recording } from "./quality/recording.ts";
import { score } from "./quality/score.ts";
import { type MarkedTake, truth } from "./quality/truth.ts";

export interface Measured {
  /** In Markdown. */
  readonly table: string;
  /** The goals that were missed. */
  readonly misses: string[];
}

type Range = readonly [min: number, max: number];
/** Each figure's meaning, and its goal live and for a whole file. */
type Goals = Readonly<Record<string, readonly [meaning: string, live: Range, whole?: Range]>>;
const upTo = (max: number): Range => [0, max];

const SENSOR_GOALS: Goals = {
  covered: ["share of frames with a person that got a pose", [0.99, 1]],
  armDeg: ["arm direction against the sensor's, median", upTo(2.5), upTo(2)],
  armDeg95: ["the same, 95th percentile", upTo(9), upTo(8)],
  legDeg: ["leg direction against the sensor's, median", upTo(6.5)],
  legDeg95: ["the same, 95th percentile", upTo(22)],
  lagMs: ["delay added", upTo(25), [-6, 6]],
  jitter: ["shake left, as a share of the sensor's", upTo(0.55), upTo(0.25)],
  popsPct: ["steps in which a limb or hand twists over 45°", upTo(0.3), upTo(0.1)],
  hingeDeg: ["elbows and knees folding off their hinge", upTo(5)],
  trunkDeg: ["worst of hip turn, chest turn and lean, median", upTo(8)],
  wrungPct: ["frames with a joint twisted past a body's range", upTo(1)],
  slideCmS: ["speed of a planted foot", upTo(0.5), upTo(0.3)],
  hoverCm: ["a planted foot's distance from the floor, median", upTo(0.5)],
  sunkPct: ["frames with a foot over 1 cm into the floor", upTo(0)],
  travelX: ["the hips' sideways travel, as a share of the person's", [0.9, 1.1]],
  travelY: ["their rising and sinking", [0.85, 1.1]],
  travelZ: ["their travel in depth", [0.9, 1.1]],
};

const MARKER_GOALS: Goals = {
  slideCmS: ["speed of a foot that truly stands still", upTo(0.5), upTo(0.3)],
  offFloorPct: ["such feet over 2.5 cm from the floor", upTo(3), upTo(2)],
  stuckPct: ["truly lifted feet that stay down", upTo(1)],
  hipsCm95: ["error in how far the hips have sunk, 95th percentile", upTo(9)],
  limbDeg: ["limb direction against the markers, median", upTo(10)],
};

/** The skinned models in rigs/, and whether each is of a human build. */
const MODELS = {
  "unreal_names_male.glb": true,
  "vrm0_cool_loops.vrm": true,
  "vrm1beta_human_male.vrm": true,
  "kaykit_mage.glb": false,
  "bunny.glb": false,
};

const MODES = [["live", { live: true }], ["whole", {}]] as const;
const ARMS_AS_SENSED = "contacts" in retargetOptionsSchema.shape ? { contacts: false } as RetargetInput : {};

export function readJson<T>(path: string): T {
  const bytes = readFileSync(path);
  return JSON.parse(new TextDecoder().decode(path.endsWith(".gz") ? gunzipSync(bytes) : bytes));
}

function readAll<T>(folder: string, names: RegExp): T[] {
  return readdirSync(folder).filter((name) => names.test(name)).sort().map((name) => readJson<T>(join(folder, name)));
}

const readRecordings = (data: string): Recording[] => readAll(join(data, "recordings"), /^kinect2_.*\.json$/);

/** The takes with optical markers, of everyone or of the subjects named, such as `s04`. */
export function readMarkedTakes(data: string, subjects: readonly string[] = []): MarkedTake[] {
  return readAll(join(data, "truth"), new RegExp(`(${subjects.join("|")})\\.json\\.gz$`));
}

export function posesOf(
  recording: Recording,
  options: RetargetInput,
  rig: Rig = builtInRig("mannequin")!,
): PoseDocument {
  const retargeter = new Retargeter(rig, options);
  const solved = [...retargeter.push(chunkFromFrames(framesOf(recording))), ...retargeter.finish()];
  return { ...retargeter.header, frames: solved.map(toPoseFrame) };
}

export function markdown(head: readonly string[], rows: readonly (readonly (string | number)[])[]): string {
  const cell = (value: string | number): string | number => typeof value === "number" ? +value.toFixed(2) : value;
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
}

const isWithin = (value: number, [min, max]: Range): boolean => value >= min && value <= max;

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
  return { table: markdown(["Figure", "Meaning", baseline[0], "Live", "Goal", "Whole file", "Goal"], rows), misses };
}

function meanFigures(all: readonly Figures[]): Figures {
  return Object.fromEntries(Object.keys(all[0]).map((name) => [name, mean(all.map((figures) => figures[name]))]));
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
    meanFigures(scoreRecordings(data, { ...ARMS_AS_SENSED, ...options }));
  const copied = means({ solver: "orientation", raw: true });
  return againstGoals(SENSOR_GOALS, ["Copied", copied], MODES.map(([, options]) => means(options)));
}

/** The marked takes, pooled, on the mannequin. */
export function measureAgainstMarkers(data: string, subjects?: readonly string[]): Measured {
  const takes = readMarkedTakes(data, subjects);
  const pooled = (options: RetargetInput): Figures => truth(takes.map((take) => [take, posesOf(take, options)]));
  return againstGoals(MARKER_GOALS, ["`--raw`", pooled({ raw: true })], MODES.map(([, options]) => pooled(options)));
}

/** Per model and mode: the worst of the kinect2 recordings and the simulated clap, and the recordings' mean scores. */
export function measureOnMeshes(data: string): Measured {
  const recordings = readRecordings(data), misses: string[] = [];
  const clap = readJson<Recording>(join(data, "cases/clap_then_hands_on_hips.json"));
  const names = ["insidePct", "handGapCm", "palmsApartCm", "armDeg", "jitter", "popsPct"];
  const rows = Object.entries(MODELS).flatMap(([file, isHuman]) => {
    const model = readFileSync(join(data, "rigs", file)), rig = readRig(model, { name: file });
    const goals: Record<string, Range> = {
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
  return { table: markdown(["Model", "Mode", ...names.map((name) => `\`${name}\``)], rows), misses };
}
