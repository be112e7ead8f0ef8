// Refuses scales and places that a pose cannot be fitted through.
import { quote, type Warning } from "../errors.ts";
import { invalidRig, nodeLabel } from "./read/source.ts";
import { type RigNode, worldTransforms } from "./rig.ts";

/** Sizes outside this range, in world units, lose too much in the kernels' float32. */
const SMALLEST = 1e-9, LARGEST = 1e9;
/** Exporters leave scales a little uneven. Up to this share, the error stays under 0.3°. */
const UNEVEN = 0.01;

/** Refuses transforms that cannot be posed among the `relevant` nodes, and returns warnings about doubtful ones. */
export function checkTransforms(nodes: readonly RigNode[], relevant: readonly boolean[]): Warning[] {
  const world = worldTransforms(nodes), uneven: number[] = [];
  nodes.forEach(({ scale }, node) => {
    if (!relevant[node]) return;
    const subject = (): string => `The scale of ${nodeLabel(nodes, node)} is ${quote(scale)}`;
    if (scale.includes(0)) throw invalidRig(`${subject()}, which flattens the bones below it: give it a size.`);
    if (scale.some((value) => value < 0)) {
      throw invalidRig(
        `${subject()}, which mirrors the bones below it: apply the scale in your 3D editor and export again.`,
      );
    }
    const { position, scale: total } = world[node];
    if (
      !total.every((value) => value > SMALLEST && value < LARGEST) ||
      !position.every((value) => Math.abs(value) < LARGEST)
    ) {
      throw invalidRig(
        `${nodeLabel(nodes, node)} rests at ${quote(position)} with a world scale of ${
          quote(total)
        }: export the model at a natural size.`,
      );
    }
    if (Math.max(...scale) > (1 + UNEVEN) * Math.min(...scale)) uneven.push(node);
  });
  if (uneven.length === 0) return [];
  const others = uneven.length > 1 ? `, and ${uneven.length - 1} more nodes are alike` : "";
  const message =
    `${nodeLabel(nodes, uneven[0])} has the non-uniform scale ${quote(nodes[uneven[0]].scale)}${others}. ` +
    "Limbs below it will stretch and aim wrongly as they turn: apply the scale in your 3D editor.";
  return [{ code: "non-uniform-scale", message }];
}
