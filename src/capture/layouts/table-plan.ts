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

/** Where each thing is in a row, by column from 0. */
export interface TablePlan extends BodySource {
  readonly width: number;
  readonly names?: readonly string[];
  /** By the sensor's own joint, for a row that holds a body. */
  readonly joints: readonly (JointColumns | undefined)[];
  /** For a row that holds one joint: the column that names it, how it does, the joint's values, and any body part. */
  readonly single?: {
    readonly name: number;
    readonly labels: JointLabels;
    readonly columns: JointColumns;
    readonly part?: number;
  };
  /** For a row that names its joints: the columns that do, and what each says. */
  readonly labels?: readonly (readonly [column: number, text: string])[];
  readonly time?: number;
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
