import type { Layout } from "../capture/frame.ts";
import type { InputOptions } from "../capture/options.ts";
import { FrameReader, type Recognised } from "../capture/read.ts";
import { SENSORS } from "../capture/sensors/sensors.ts";
import { listWarnings, type Warning, type WarningLists, warningsOf } from "../errors.ts";
import { BODY_POSITIONS, BODY_STRIDE, INFERRED, JOINT_COUNT, NOT_TRACKED } from "../kernels/body-layout.ts";
import { frameDecoder } from "../kernels/json-decoder.ts";
import { DEGREE } from "../math/scalar.ts";
import type { FloorReport } from "../retarget/document.ts";
import { Retargeter } from "../retarget/retargeter.ts";
import type { SolvedFrame } from "../retarget/solved.ts";
import { builtInRig } from "../rig/built-in.ts";
import { DEFAULT_RIG } from "../stage/protocol.ts";

export interface RecordingReport extends Recognised, WarningLists {
  readonly frames: number;
  /** From the first frame to the last. */
  readonly seconds: number;
  /** The mean, in frames a second; null for fewer than two frames. */
  readonly rate: number | null;
  /** False where no frame has a time, so that the rate is assumed. */
  readonly timed: boolean;
  readonly people: readonly { readonly id: string; readonly frames: number }[];
  readonly floor: FloorReport;
  /** Shares of all the joints of all bodies, from 0 to 1. */
  readonly inferred: number;
  readonly notTracked: number;
}

const round = (value: number): number => Math.round(value * 1e4) / 1e4;

/** People and floor come from the pipeline itself, so they are those that `retarget` will use. */
export async function reportRecording(
  bytes: AsyncIterable<Uint8Array>,
  options: InputOptions,
): Promise<RecordingReport> {
  const retargeter = new Retargeter(builtInRig(DEFAULT_RIG)!), people = new Map<string, number>();
  const warnings: Warning[] = [];
  const onWarning = (code: string, message: string): unknown => warnings.push({ code, message });
  const reader = new FrameReader({ ...options, offersOptions: true, decoder: frameDecoder(), onWarning });
  const count = (solved: readonly SolvedFrame[]): void => {
    for (const { id } of solved.flatMap((frame) => frame.poses)) people.set(id, (people.get(id) ?? 0) + 1);
  };
  let frames = 0, seconds = 0, timed = false, joints = 0, inferred = 0, notTracked = 0;
  for await (const chunk of reader.read(bytes)) {
    frames += chunk.times.length;
    seconds = chunk.times[chunk.times.length - 1];
    timed ||= chunk.origins.some((origin) => origin.timed);
    for (let body = 0; body < chunk.ids.length; body++) {
      for (let joint = 0; joint < JOINT_COUNT; joint++, joints++) {
        const confidence = chunk.bodies[BODY_STRIDE * body + BODY_POSITIONS + 4 * joint + 3];
        if (confidence === INFERRED) inferred++;
        if (confidence === NOT_TRACKED) notTracked++;
      }
    }
    count(retargeter.push(chunk));
  }
  count(retargeter.finish());
  return {
    ...reader.recognised,
    frames,
    seconds: round(seconds),
    rate: seconds > 0 ? round((frames - 1) / seconds) : null,
    timed,
    people: [...people].map(([id, frames]) => ({ id, frames })),
    floor: retargeter.summary.floor,
    inferred: round(inferred / (joints || 1)),
    notTracked: round(notTracked / (joints || 1)),
    ...listWarnings([...warnings, ...warningsOf(retargeter.summary)]),
  };
}

const LAYOUT_NAMES: Readonly<Record<Layout, string>> = {
  binary: "Posewire's binary frames",
  "kinect2": "kinect2 JSON",
  "kinectron": "Kinectron JSON",
  "csharp": "JSON from C#",
  "json": "JSON",
  "table": "table with a header",
  "bare-table": "table without a header",
  "ntu": "NTU .skeleton",
  "msr": "MSR skeleton text",
  "k2": "K2 asset text",
  "k4b": "K4A asset text",
};

function describeLayout({ layout, sensor, encoding, joints, units, quaternions, timeUnit }: Recognised): string {
  const rotations = quaternions === "none" ? "no quaternions" : `quaternions ${quaternions}`;
  // The others' joints have been made into the solver's by now, so a count of those would mislead.
  const count = sensor === "kinect2" ? `${joints} joints` : "joints";
  return `${LAYOUT_NAMES[layout]} (${encoding}); ${count} in ${units}, ${rotations}${
    timeUnit ? `, times in ${timeUnit}` : ""
  }`;
}

function describeFloor({ sensor, floor: { source, plane: [, y, , height] } }: RecordingReport): string {
  if (source === "none") return "unknown";
  if (!SENSORS[sensor].seesDepth) return "not seen; each body is stood on its feet";
  const origin = source === "sensor" ? "the sensor's own plane" : "estimated from the body";
  return `${origin}; sensor ${height.toFixed(2)} m high, tilted ${(Math.acos(Math.min(y, 1)) / DEGREE).toFixed(1)}°`;
}

export function formatRecordingReport(report: RecordingReport): string {
  const percent = (share: number): string => `${(100 * share).toFixed(1)}%`;
  const assumed = report.timed ? "" : " (not from the frames' own times: see --input-rate)";
  return [
    `Sensor    ${report.people.length > 0 ? SENSORS[report.sensor].title : "unknown"}`,
    `Layout    ${describeLayout(report)}`,
    `Frames    ${report.frames} in ${report.seconds.toFixed(2)} s`,
    `Rate      ${report.rate === null ? "unknown" : `${report.rate.toFixed(1)} Hz${assumed}`}`,
    `People    ${report.people.length}`,
    ...report.people.map(({ id, frames }) => `          ${id}: ${frames} frames`),
    `Floor     ${describeFloor(report)}`,
    `Joints    ${percent(report.inferred)} inferred, ${percent(report.notTracked)} not tracked`,
    ...report.warnings.map((warning) => `Warning: ${warning}`),
  ].join("\n");
}
