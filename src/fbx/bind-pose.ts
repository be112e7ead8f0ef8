// The poses that a file lists as bind poses. Only they say where a bone without weights was when the skin was bound.
import * as mat4 from "../math/mat4.ts";
import type { Mat4, Trs } from "../math/mat4.ts";
import type { FbxDocument } from "./document.ts";
import * as matrix from "./matrix.ts";
import { type FbxNode, type FbxNodes, inverseScaleOf, toPivot } from "./nodes.ts";
import { FbxFields } from "./record.ts";

/** World matrices in the file's unit and axes, with the origins at the pivots. */
export type BindPose = ReadonlyMap<FbxNode, Mat4>;

const ENTRY_COST = 400;

export function readBindPoses(document: FbxDocument, nodes: FbxNodes): BindPose[] {
  const byId = new Map([...nodes.values()].map((node) => [node.object.id, node]));
  return document.objects("Pose").filter(({ subtype }) => subtype === "BindPose").map((pose) =>
    new Map(
      document.fields(pose).all("PoseNode").flatMap((record): [FbxNode, Mat4][] => {
        document.budget.spend(ENTRY_COST, "its bind poses");
        const entry = new FbxFields(record), node = byId.get(entry.first("Node")?.values[0] ?? 0);
        const world = matrix.read(entry.numbers("Matrix"));
        return node && world ? [[node, mat4.multiply(world, mat4.invert(toPivot(node)))]] : [];
      }),
    )
  );
}

/** The local transforms that put the nodes of some poses where those have them. Other nodes stay with their parents. */
export function localTransformsIn(poses: readonly BindPose[], nodes: FbxNodes): Map<FbxNode, Trs> {
  const bound = new Map(poses.toReversed().flatMap((pose) => [...pose]));
  const worlds = new Map<FbxNode | undefined, Mat4>([[undefined, mat4.IDENTITY]]);
  const locals = new Map<FbxNode, Trs>();
  for (const node of nodes.values()) {
    const above = mat4.multiply(worlds.get(node.parent)!, inverseScaleOf(node)), world = bound.get(node);
    const local = world && matrix.read(above) && mat4.decompose(mat4.multiply(mat4.invert(above), world));
    if (local) locals.set(node, local);
    worlds.set(node, mat4.multiply(above, mat4.compose(local ?? node.transform.rest)));
  }
  return locals;
}
