// What only a table's numbers can show, once its columns are known.
import type { Vec3 } from "../../math/vec3.ts";
import type { WarnOnce } from "../frame.ts";
import type { Cells } from "./cells.ts";
import { areImageLandmarks, areInPixels, PictureShape } from "./image-landmarks.ts";
import { isPoseRow, labelledJoint } from "./joint-labels.ts";
import { kindOfRow, notPositions } from "./not-positions.ts";
import type { JointColumns, TablePlan } from "./table-plan.ts";

const MAX_BODIES = 48;

function writtenPosition(cells: Cells, { x, y, z }: JointColumns): Vec3 | undefined {
  const [a, b, c] = [x, y, z].map((column) => cells.numberOrNone(column) ?? NaN);
  return Number.isNaN(a + b + c) || !(a || b || c) ? undefined : [a, b, c];
}

/** The first bodies' positions as they are written, by joint and with holes. */
export function positionsIn(
  { joints, long }: Pick<TablePlan, "joints" | "long">,
  rows: readonly Cells[],
): Vec3[][] {
  const bodies: Vec3[][] = [];
  for (const cells of rows) {
    if (bodies.length > MAX_BODIES) break;
    if (!isPoseRow(cells, long?.part)) continue;
    const joint = long && labelledJoint(long.labels, cells.text(long.label));
    if (!long || bodies.length === 0 || bodies.at(-1)![joint!]) bodies.push([]);
    const put = (columns: JointColumns | undefined, joint: number): void => {
      const position = columns && writtenPosition(cells, columns);
      if (position) bodies.at(-1)![joint] = position;
    };
    if (!long) joints.forEach(put);
    else if (joint !== undefined) put(long.columns, joint);
    if (bodies.at(-1)!.length === 0) bodies.pop();
  }
  return bodies;
}

function shapeOf(bodies: readonly Vec3[][]): PictureShape {
  const shape = new PictureShape();
  for (const body of bodies) shape.observe(body);
  return shape;
}

/** Which of MediaPipe's two sets these are, and for image landmarks the picture's shape. */
export function landmarkSource(bodies: readonly Vec3[][]): Pick<TablePlan, "isImage" | "aspect"> {
  const isImage = 2 * bodies.filter(areImageLandmarks).length > bodies.length;
  return isImage ? { isImage, aspect: shapeOf(bodies).best.aspect } : {};
}

/** `rows` are the first below the header. */
export function fitPlan(plan: TablePlan, rows: readonly Cells[], warn: WarnOnce): TablePlan {
  const bodies = positionsIn(plan, rows);
  if (bodies.length === 0) return plan;
  const place = `From line ${rows[0].line} on`;
  if (!plan.long) {
    const cells = rows[rows.length >> 1], first = Math.min(...plan.joints.flatMap((joint) => joint?.x ?? []));
    const values = cells.texts.map((_, column) => cells.numberOrNone(column) ?? 0).slice(Math.max(first - 1, 0));
    if (kindOfRow(values, 1) === "orientations") throw notPositions(`${place}, the table holds`, "orientations");
  }
  if (plan.sensor.seesDepth) return plan;
  const source = landmarkSource(bodies), hasSize = plan.pictureSize?.every((column) => column !== undefined);
  if (!source.isImage) return plan;
  if (!hasSize && areInPixels(bodies[0])) throw notPositions(`${place}, the landmarks are`, "pixels");
  warn("image-landmarks", shapeOf(hasSize ? [] : bodies).warning);
  return { ...plan, ...source };
}
