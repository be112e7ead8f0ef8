// Joint angles as a table: a row per person and frame, and for each angle its raw value, its cleaned value and its state.
import { PosewireError } from "../errors.ts";
import { INFERRED, TRACKED } from "../kernels/body-layout.ts";
import { rounded } from "../math/scalar.ts";
import * as vec3 from "../math/vec3.ts";
import type { SolvedPose } from "../retarget/solved.ts";
import { SOURCE_CLEANED, SOURCE_CONFIDENCE, SOURCE_HELD, SOURCE_RAW, sourceOffset } from "../solve/source-tap.ts";
import { csvPieces, personCell } from "./csv.ts";
import { ANGLE_GROUPS } from "./joint-angles.ts";
import { type ExportedFile, utf8, type WriterJob } from "./writer.ts";

/** A shorter direction counts as missing: the filters shrink one that has been lost for a while. */
const MIN_LENGTH = 0.5;
/** Degrees. A cleaned angle that is further from the raw one owes more to other frames than to its own. */
const MAX_CORRECTION = 10;

const GROUPS = ANGLE_GROUPS.map((group) => ({ ...group, offsets: group.segments.map(sourceOffset) }));
const ANGLES = GROUPS.flatMap(({ names }) => names);
const COLUMNS = ANGLES.flatMap((name) => [`${name}_raw`, `${name}_clean`, `${name}_state`]);
const HEADING = `time,person,${COLUMNS.join(",")}\n`;

function stateOf(confidence: number, replaced: boolean, hasValue: boolean): string {
  if (confidence >= TRACKED && !replaced) return "measured";
  if (confidence >= INFERRED && confidence < TRACKED) return "inferred";
  return hasValue ? "filled" : "";
}

function row(time: number, { id, source }: SolvedPose): string {
  if (!source) {
    throw new PosewireError(
      "no-source-skeleton",
      "The CSV holds the angles that a sensor measured, and these poses carry none: " +
        "give a sensor's recording, or choose another format.",
    );
  }
  let line = `${rounded(time, 1e6)},${personCell(id)}`;
  for (const { names, offsets, measure } of GROUPS) {
    const [raw, clean] = [SOURCE_RAW, SOURCE_CLEANED].map((field) => {
      const directions = offsets.map((offset) => vec3.read(source, offset + field));
      if (directions.some((direction) => vec3.length(direction) < MIN_LENGTH)) return undefined;
      return measure(...directions.map(vec3.normalize)).map((angle) => rounded(angle, 100));
    });
    const confidence = raw ? Math.min(...offsets.map((offset) => source[offset + SOURCE_CONFIDENCE])) : 0;
    const held = offsets.some((offset) => source[offset + SOURCE_HELD] > 0);
    names.forEach((_, i) => {
      const replaced = held || !raw || !clean || Math.abs(clean[i] - raw[i]) > MAX_CORRECTION;
      line += `,${raw?.[i] ?? ""},${clean?.[i] ?? ""},${stateOf(confidence, replaced, clean !== undefined)}`;
    });
  }
  return `${line}\n`;
}

export function writeAnglesCsv({ batches }: WriterJob): ExportedFile[] {
  return [{ bytes: utf8(csvPieces(HEADING, batches, ({ time, poses }) => poses.map((pose) => row(time, pose)))) }];
}
