// The head: by its name if that is where a head can be, or else by following the nodes that rise from the shoulders.
import * as vec3 from "../../math/vec3.ts";
import { SIDES } from "../../pose/humanoid.ts";
import { type BodyCandidate, hasMeshAside } from "./body.ts";
import { type MatchContext, nodesNamedLike } from "./context.ts";
import { maxBy } from "./costs.ts";

/** Heights over the shoulders, as shares of the torso: above the first, a joint is more likely a crown than a head. */
const CROWN_HEIGHT = 0.5, MAX_HEAD_HEIGHT = 0.75;

/** Whether the node could be a neck or a head: high up, near the midline, and carrying no limb. */
function isAboveShoulders({ tree, found }: MatchContext, { arms, legs, torso }: BodyCandidate, node: number): boolean {
  const at = tree.positions[node], roots = [arms, legs].flatMap((pair) => SIDES.map((side) => pair[side].chain[0]));
  return torso.height(at) > 0.6 && torso.fromAxis(at) < 1.5 && Math.abs(torso.aside(at)) < 0.4 &&
    roots.every((root) => !tree.isBelow(root, node) && !tree.isBelow(node, root)) && found.fits("head", node);
}

/** Whether the rig ends its chains with leaves that move nothing, going by its feet. */
function hasEndMarkers({ tree }: MatchContext, { legs }: BodyCandidate): boolean {
  const foot = legs.left.chain[2];
  return foot !== undefined && tree.distinct(tree.mainLine(foot)).length > 2;
}

function risingLine({ tree }: MatchContext, { torso }: BodyCandidate, start: number): number[] {
  for (const line = [start];;) {
    const at = line.at(-1)!;
    const rising = tree.children[at].filter((child) =>
      tree.coincide(at, child) ? tree.height[child] > 0 : vec3.angle(tree.span(at, child), torso.up) < 1.1
    ).filter((child) => Math.abs(torso.aside(tree.positions[child])) < 0.08);
    const next = maxBy(rising, (child) => tree.size[child]);
    if (next === undefined) return line;
    line.push(next);
  }
}

/** Picks the head among neck joints, crown and hair. */
function headByShape(context: MatchContext, body: BodyCandidate): number | undefined {
  const { source: { tips }, tree, names, influence } = context, { torso } = body, arm = body.arms.left.chain[0];
  const height = (node: number): number => torso.height(tree.positions[node]) - 1;
  const hangsDown = (node: number): boolean => torso.height(influence.centre(node) ?? torso.at(1)) < 0.8;
  const isCandidate = tree.nodes.map((_, node) =>
    tree.keeps(node) && influence.moves(node) && height(node) > -0.1 && isAboveShoulders(context, body, node) &&
    !hasMeshAside(context, body, node) && !hangsDown(node)
  );
  const starts = [...tree.nodes.keys()].filter((node) => isCandidate[node] && !isCandidate[tree.parent(node)]);
  const best = maxBy(
    starts.map((node) => risingLine(context, body, node)).filter((line) => height(line.at(-1)!) > -0.05),
    (line) =>
      Math.min(height(line.at(-1)!), CROWN_HEIGHT) + 0.1 * Math.log(tree.size[line[0]]) -
      torso.fromAxis(tree.positions[line[0]]) - 0.1 * Math.min(tree.stepsUpTo(arm, line[0]), 8),
  );
  const places = tree.distinct(best ?? []).filter((node, i) =>
    influence.moves(node) && !tips?.has(node) && !names.contradicts(node, "Head") &&
    (i < 2 || height(node) < MAX_HEAD_HEIGHT)
  );
  // Above a neck that is named so, the next joint is the head whatever it is called.
  const beyondNeck = places.length === 2 && names.is(places[0], "Neck") ? places.slice(1) : places;
  const line = beyondNeck.filter((node) => influence.isKnown || !names.isHelper(node) || beyondNeck.length === 1);
  if (line.length < 2) return line[0];

  // Eyes, a jaw and hair all hang from the head.
  const branches = (node: number): number =>
    tree.children[node].reduce(
      (sum, child) => sum + (tree.coincide(node, child) && tree.children[child].length || 1),
      0,
    );
  const busiest = maxBy(line.toReversed(), branches)!;
  if (branches(busiest) > (busiest === line[0] ? 2 : 1)) return busiest;

  const last = line.at(-1)!, before = line.at(-2)!;
  const centre = influence.isMeasured && influence.centre(last);
  // A crown's mesh lies below it, and a topknot has far less than the head.
  if (centre) {
    return torso.height(centre) - 1 < height(last) || influence.weight(last) < 0.3 * influence.weight(before)
      ? before
      : last;
  }
  const isMarker = hasEndMarkers(context, body) && (line.length > 2 || height(last) > 0.8 * CROWN_HEIGHT);
  const isCrown = tree.height[last] === 0 && (isMarker || height(last) > CROWN_HEIGHT);
  return isCrown ? before : last;
}

export function findHead(context: MatchContext, body: BodyCandidate): number | undefined {
  const { tree, names, influence } = context, arm = body.arms.left.chain[0], byShape = headByShape(context, body);
  const named = nodesNamedLike(context, "Head").filter((node) =>
    names.is(node, "Head") && isAboveShoulders(context, body, node) && (byShape === undefined || influence.moves(node))
  );
  const cost = (node: number): number =>
    names.cost(node, "Head") + (influence.weight(node) > 0 ? 0 : 1) + 0.1 * Math.min(tree.stepsUpTo(arm, node), 20) +
    Math.abs(body.torso.aside(tree.positions[node])) - (node === byShape ? 0.2 : 0);
  return maxBy(named, (node) => -cost(node)) ?? byShape;
}
