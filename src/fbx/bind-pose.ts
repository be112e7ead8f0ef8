// The poses that a file lists as bind poses. Only they say where a bone without weights was when the skin was bound.
import type { FbxDocument } from "./document.ts";
import * as matrix from "./matrix.ts";
import type { Matrix, Transform } from "./matrix.ts";
import { type FbxNode, type FbxNodes, shieldOf, toPivot } from "./nodes.ts";
import { Fields } from "./record.ts";

/** World matrices in the file's unit and axes, with the origins at the pivots. */
export type BindPose = ReadonlyMap<FbxNode, Matrix>;

const ENTRY_COST = 400;

export function readBindPoses(document: FbxDocument, nodes: FbxNodes): BindPose[] {
  const byId = new Map([...nodes.values()].map((node) => [node.object.id, node]));
  return document.objects("Pose").filter(({ subtype }) => subtype === "BindPose").map((pose) =>
    new Map(
      document.fields(pose).all("PoseNode").flatMap((record): [FbxNode, Matrix][] => {
        document.budget.spend(ENTRY_COST, "its bind poses");
        const entry = new Fields(record), node = byId.get(entry.first("Node")?.values[0] ?? 0);
        const world = matrix.read(entry.numbers("Matrix"));
        return node && world ? [[node, matrix.multiply(world, matrix.invert(toPivot(node)))]] : [];
      }),
    )
  );
}

/** The local transforms that put the nodes of some poses where those have them. Other nodes stay with their parents. */
export function localTransformsIn(poses: readonly BindPose[], nodes: FbxNodes): Map<FbxNode, Transform> {
  const bound = new Map(poses.toReversed().flatMap((pose) => [...pose]));
  const worlds = new Map<FbxNode | undefined, Matrix>([[undefined, matrix.IDENTITY]]);
  const locals = new Map<FbxNode, Transform>();
  for (const node of nodes.values()) {
    const above = matrix.multiply(worlds.get(node.parent)!, shieldOf(node)), world = bound.get(node);
    const local = world && matrix.read(above) && matrix.decompose(matrix.multiply(matrix.invert(above), world));
    if (local) locals.set(node, local);
    worlds.set(node, matrix.multiply(above, matrix.compose(local ?? node.transform.rest)));
  }
  return locals;
}
