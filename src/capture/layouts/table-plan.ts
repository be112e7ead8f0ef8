import type { Vec3 } from "../../math/vec3.ts";
import type { Sensor } from "../sensors/sensor.ts";
import type { JointLabels } from "./joint-labels.ts";
import type { JointField } from "./names.ts";

/** Which column holds each of a joint's values. `u` and `v` are its place in the picture. */
export type JointColumns = Partial<Record<JointField | "u" | "v", number>>;

/** The columns of a joint whose values are `fields`, from column `start` on. */
export const jointColumnsAt = (start: number, fields: readonly string[]): JointColumns =>
  Object.fromEntries(fields.map((field, i) => [field, start + i]));

/** What a table's bodies are made from. */
export interface BodySource {
  readonly sensor: Sensor;
  /** The signs that take the file's axes to camera space, where they are not the sensor's. */
  readonly axes?: Vec3;
  /** Whether x, y and z are MediaPipe's image landmarks, and not its world landmarks. */
  readonly isImage?: boolean;
  /** The picture's width over its height, where the rows do not say. */
  readonly aspect?: number;
}

/** A table with a joint on each row. One with a body on each row is wide. */
export interface LongFormat {
  /** The column that names or numbers the joint. */
  readonly label: number;
  readonly labels: JointLabels;
  readonly columns: JointColumns;
  /** The column that tells MediaPipe Holistic's pose from its face and hands. */
  readonly part?: number;
}

/** Where each thing is in a row, by column from 0. */
export interface TablePlan extends BodySource {
  readonly width: number;
  /** The header's. */
  readonly names?: readonly string[];
  /** By the sensor's own joint, for a wide table. Empty for a long one. */
  readonly joints: readonly (JointColumns | undefined)[];
  readonly long?: LongFormat;
  /** For a row that names its joints: the columns that do, and what each says. */
  readonly labels?: readonly (readonly [column: number, text: string])[];
  readonly time?: number;
  /** The time's units in a second, if its name says. */
  readonly perSecond?: number;
  readonly frameNumber?: number;
  readonly device?: number;
  readonly id?: number;
  readonly slot?: number;
  readonly tracked?: number;
  readonly hands?: readonly (number | undefined)[];
  readonly floor?: readonly number[];
  /** The picture's width and height in pixels. */
  readonly pictureSize?: readonly (number | undefined)[];
}
