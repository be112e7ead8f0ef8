import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { MatchContext } from "./context.ts";
import { maxBy } from "./tree.ts";

/** Heights over the shoulders, as shares of the trunk: above the first, a joint is more likely a crown than a head. */
const CROWN_HEIGHT = 0.5, MAX_HEAD_HEIGHT = 0.75;

/** Whether the rig ends its chains with leaves that move nothing, going by its feet. */
function hasEndMarkers({ tree, found }: MatchContext): boolean {
  const foot = found.node("leftFoot");
  return foot !== undefined && tree.distinct(tree.mainLine(foot)).length > 2;
}

/** Follows the nodes that rise from between the shoulders, and picks the head among neck joints, crown and hair. */
export function headByShape(
  context: MatchContext,
  arms: readonly number[],
  legs: readonly number[],
): number | undefined {
  const { tree, names, tips, found } = context;
  const between = ([a, b]: readonly number[]): Vec3 => vec3.lerp(tree.positions[a], tree.positions[b], 0.5);
  const shoulders = between(arms), rise = vec3.sub(shoulders, between(legs));
  const trunk = vec3.length(rise), up = vec3.normalize(rise), left = vec3.normalize(tree.span(arms[1], arms[0]));
  const offset = (node: number): Vec3 => vec3.scale(vec3.sub(tree.positions[node], shoulders), 1 / trunk);
  const height = (node: number): number => vec3.dot(offset(node), up);

  const climb = (start: number): number[] => {
    const line = [start];
    for (;;) {
      const at = line.at(-1)!;
      const rising = tree.children[at].filter((child) =>
        tree.coincide(at, child) ? tree.height[child] > 0 : vec3.angle(tree.span(at, child), up) < 1.1
      ).filter((child) => Math.abs(vec3.dot(offset(child), left)) < 0.08);
      const next = maxBy(rising, (child) => tree.size[child]);
      if (next === undefined) return line;
      line.push(next);
    }
  };
  const chest = tree.commonAncestor(arms[0], arms[1]);
  if (chest < 0) return;
  // Both collarbones may hang from one helper, beside the neck.
  const starts = [...tree.children[chest], ...tree.children[tree.parent(chest)] ?? []]
    .filter((node) => arms.every((arm) => tree.commonAncestor(node, arm) !== node)).map(climb).filter((line) =>
      height(line.at(-1)!) > 0
    );
  const best = maxBy(
    starts,
    (line) =>
      Math.min(height(line.at(-1)!), CROWN_HEIGHT) + 0.1 * Math.log(tree.size[line[0]]) -
      vec3.length(vec3.reject(offset(line[0]), up)),
  );
  const line = tree.distinct(best ?? []).filter((node, i) =>
    found.fits("head", node) && !tips.has(node) && !names.isHelper(node) && !names.contradicts(node, "Head") &&
    (i < 2 || height(node) < MAX_HEAD_HEIGHT)
  );
  if (line.length < 2) return line[0];

  // Eyes, a jaw and hair all hang from the head.
  const branches = (node: number): number => tree.children[node].length;
  const busiest = maxBy(line.toReversed(), branches)!;
  if (branches(busiest) > (busiest === line[0] ? 2 : 1)) return busiest;

  const last = line.at(-1)!, before = line.at(-2)!;
  const isMarker = hasEndMarkers(context) && (line.length > 2 || height(last) > 0.8 * CROWN_HEIGHT);
  const isCrown = tree.height[last] === 0 && (isMarker || height(last) > CROWN_HEIGHT);
  return isCrown ? before : last;
}
