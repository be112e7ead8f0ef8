// One character, expressed in the many ways that a file might express it. three.js does the maths, not our own code.
import { Matrix4, Quaternion, Vector3 } from "three";

const DEGREE = Math.PI / 180;
const X = new Vector3(1, 0, 0), Y = new Vector3(0, 1, 0), Z = new Vector3(0, 0, 1);
export const turn = (axis, degrees) => new Quaternion().setFromAxisAngle(axis, degrees * DEGREE);

/** Mulberry32, with helpers. */
export function dice(seed) {
  const next = () => {
    seed = (seed + 0x6d2b79f5) | 0;
    let t = Math.imul(seed ^ (seed >>> 15), 1 | seed);
    t = (t + Math.imul(t ^ (t >>> 7), 61 | t)) ^ t;
    return ((t ^ (t >>> 14)) >>> 0) / 2 ** 32;
  };
  const between = (low, high) => low + (high - low) * next();
  return {
    between,
    chance: (share) => next() < share,
    pick: (items) => items[Math.floor(next() * items.length)],
    rotation: () => new Quaternion(...[0, 0, 0, 0].map(() => between(-1, 1))).normalize(),
  };
}

/** A tree of joints in world space, easy to edit. `turned` is how far a joint has been posed from the T-pose. */
export class Figure {
  root = { position: new Vector3(), turned: new Quaternion(), children: [] };
  bones = {};

  add(parent, position, bone?) {
    const joint = { parent, position: new Vector3(...position), turned: new Quaternion(), bone, children: [] };
    parent.children.push(joint);
    if (bone) this.bones[bone] = joint;
    return joint;
  }

  chain(parent, start, step, count) {
    for (let i = 0; i < count; i++) {
      parent = this.add(parent, new Vector3(...start).addScaledVector(new Vector3(...step), i));
    }
  }

  /** Puts a new joint between `joint` and its parent, `share` of the way down. */
  insertAbove(joint, share) {
    const { parent } = joint, helper = this.add(parent, parent.position.clone().lerp(joint.position, share));
    parent.children.splice(parent.children.indexOf(joint), 1);
    helper.children.push(joint);
    joint.parent = helper;
  }

  rotate(joint, rotation, pivot = joint.position.clone()) {
    joint.position.sub(pivot).applyQuaternion(rotation).add(pivot);
    joint.turned.premultiply(rotation);
    for (const child of joint.children) this.rotate(child, rotation, pivot);
  }

  /** Twist joints within the limbs, and others beside them. */
  addTwists(roll) {
    const inLine = roll.pick([0, 1, 2]), beside = roll.chance(0.4);
    for (const [bone, joint] of Object.entries(this.bones).filter(([bone]) => /Lower|Hand$|Foot$/.test(bone))) {
      if (beside) this.add(joint.parent, joint.parent.position.clone().lerp(joint.position, 0.6));
      if (inLine === 2 && /Hand/.test(bone)) this.insertAbove(joint, 1 / 3);
      if (inLine > 0 && /Arm|Hand/.test(bone)) this.insertAbove(joint, 0.5);
    }
  }

  /** From the T-pose to an A-pose, arms down, or bent elbows and knees. Feet stay flat. */
  restIn({ drop, elbow, spread, knee }) {
    for (const [side, sign] of [["left", 1], ["right", -1]]) {
      const bone = (name) => this.bones[side + name];
      this.rotate(bone("LowerArm"), turn(Y, -sign * elbow));
      this.rotate(bone("UpperArm"), turn(Z, -sign * drop));
      this.rotate(bone("LowerLeg"), turn(X, knee));
      this.rotate(bone("UpperLeg"), turn(Z, sign * spread).multiply(turn(X, -knee / 2)));
      this.rotate(bone("Foot"), bone("Foot").turned.clone().invert());
    }
  }

  /**
   * Nameless nodes with random bone axes and sibling order, under random parent nodes. `world` is a rotation and `unit`
   * a scale for the whole figure. `axes` has, per bone, the constant that takes its T-pose world rotation to identity.
   */
  toNodes(roll, { world = new Quaternion(), unit = 1 } = {}) {
    const nodes = [], bones = {}, axes = {};
    const push = (parent, above, matrix) => {
      const [t, q, s] = [new Vector3(), new Quaternion(), new Vector3()];
      above.clone().invert().multiply(matrix).decompose(t, q, s);
      const node = { parent, translation: t.toArray(), rotation: q.toArray(), scale: s.toArray() };
      return nodes.push({ name: `joint_${nodes.length}`, ...node }) - 1;
    };
    const size = new Vector3().setScalar(roll.pick([1, 0.01, 100, 2.54]));
    const visit = (joint, parent, above) => {
      const own = roll.rotation(), rotation = world.clone().multiply(joint.turned).multiply(own);
      const matrix = new Matrix4().compose(
        joint.position.clone().applyQuaternion(world).multiplyScalar(unit),
        rotation,
        size,
      );
      const node = push(parent, above, matrix);
      Object.assign(joint, { node, matrix });
      if (joint.bone) [bones[joint.bone], axes[joint.bone]] = [node, own.clone().invert()];
      const shuffled = joint.children.map((child) => [roll.between(0, 1), child]).sort(([a], [b]) => a - b);
      for (const [, child] of shuffled) visit(child, node, matrix);
    };
    const offset = new Vector3(roll.between(-1, 1), 0, roll.between(-1, 1)).multiplyScalar(unit);
    const top = new Matrix4().compose(offset, roll.rotation(), new Vector3().setScalar(roll.between(0.1, 10)));
    visit(this.root, push(-1, new Matrix4(), top), top);
    return { nodes, bones, axes };
  }
}

export const randomRest = (roll) => ({
  drop: roll.pick([0, 45, 80, roll.between(0, 85)]),
  elbow: roll.pick([0, roll.between(0, 90)]),
  spread: roll.pick([0, roll.between(0, 20)]),
  knee: roll.pick([0, roll.between(0, 50)]),
});

/** Any of the 24 ways to choose an up axis and a facing. */
export const randomWorld = (roll) =>
  roll.pick([turn(X, 0), turn(X, 90), turn(X, 180), turn(X, -90), turn(Z, 90), turn(Z, -90)])
    .multiply(turn(Y, roll.pick([0, 90, 180, 270])));

function addHand(figure, side, sign, hand, size, { tips, metacarpals }) {
  const at = (x, z) => hand.position.clone().add(new Vector3(sign * x * size, 0, z * size));
  const digit = (parent, points, names) =>
    points.slice(0, tips ? 4 : 3).reduce(
      (above, point, i) => figure.add(above, point, names[i] && side + names[i]),
      parent,
    );
  digit(hand, [at(0.025, 0.02), at(0.055, 0.05), at(0.078, 0.073), at(0.095, 0.09)], [
    "ThumbMetacarpal",
    "ThumbProximal",
    "ThumbDistal",
  ]);
  ["Index", "Middle", "Ring", "Little"].forEach((finger, i) => {
    const z = 0.028 - 0.022 * i, palm = metacarpals ? figure.add(hand, at(0.03, z / 2)) : hand;
    const points = [0.092, 0.132, 0.158, 0.18].map((x) => at(x * [1, 1.03, 1, 0.92][i], z));
    digit(palm, points, ["Proximal", "Intermediate", "Distal"].map((part) => finger + part));
  });
}

function addOrnaments(figure, roll, { head, hips, top }) {
  const near = (joint, x, y, z) => joint.position.clone().add(new Vector3(x, y, z));
  const [plaits, plaitStep] = [roll.pick([0, 0, 4, 7]), roll.between(0.08, 0.2)];
  const [eyes, controls, breasts, wings] = [0.5, 0.3, 0.3, 0.15].map(roll.chance);
  for (const [side, sign] of [["left", 1], ["right", -1]]) {
    figure.chain(head, near(head, sign * 0.09, 0.12, -0.05), [sign * 0.02, -plaitStep, -0.02], plaits);
    if (eyes) figure.add(head, near(head, sign * 0.03, 0.07, 0.08));
    if (breasts) figure.chain(top, near(top, sign * 0.07, 0, 0.06), [0, 0, 0.04], 3);
    if (wings) figure.chain(top, near(top, sign * 0.05, 0.05, -0.1), [sign * 0.15, 0.05, -0.1], 3);
    if (!controls) continue;
    const foot = figure.add(figure.root, figure.bones[`${side}Foot`].position);
    figure.add(foot, near(foot, 0, 0.4, 0.5));
    figure.add(figure.root, figure.bones[`${side}Hand`].position);
  }
  if (roll.chance(0.3)) figure.chain(hips, near(hips, 0, -0.03, -0.1), [0, -0.08, -0.12], roll.pick([3, 8]));
  if (roll.chance(0.3)) {
    figure.chain(figure.bones.rightHand, near(figure.bones.rightHand, -0.07, -0.02, 0), [0, 0, 0.5], 2);
  }
  const panels = roll.pick([0, 0, 8]), panelJoints = roll.pick([3, 4]);
  for (let i = 0; i < panels; i++) {
    const [x, z] = [Math.sin((i + 0.5) * Math.PI / 4), Math.cos((i + 0.5) * Math.PI / 4)];
    figure.chain(hips, near(hips, 0.14 * x, 0, 0.11 * z), [0.03 * x, -0.13, 0.03 * z], panelJoints);
  }
}

/** A T-posed character with random proportions, one to five spine bones, and any of the optional bones and ornaments. */
export function randomFigure(roll) {
  const figure = new Figure(), about = (value) => value * roll.between(0.8, 1.25);
  const [thigh, trunk, upperArm, ankle] = [0.42, 0.5, 0.28, 0.08].map(about);
  const [shin, forearm] = [thigh * roll.between(0.85, 1.15), upperArm * roll.between(0.8, 1.1)];
  const [hipWidth, shoulderWidth, handSize] = [0.09, 0.17, forearm / 0.26].map(about);
  const [tips, collars, fingers, metacarpals, neck] = [0.5, 0.8, 0.6, 0.3, 0.85].map(roll.chance);
  const hipHeight = ankle + shin + thigh, armHeight = hipHeight + trunk, count = roll.pick([1, 2, 3, 4, 5]);

  const hips = figure.add(figure.root, [0, hipHeight + roll.between(-0.08, 0.08), 0], "hips");
  let top = hips;
  for (let i = 0; i < count; i++) {
    const bone = i === 0 ? "spine" : count > 2 && i === count - 1 ? "upperChest" : count < 4 ? "chest" : undefined;
    top = figure.add(top, [0, hipHeight + trunk * (0.22 + 0.75 * i / count), roll.between(-0.02, 0.02)], bone);
  }
  const head = figure.add(neck ? figure.add(top, [0, armHeight + 0.04, -0.01], "neck") : top, [
    0,
    armHeight + about(0.14),
    0,
  ], "head");
  if (tips) figure.add(head, [0, head.position.y + 0.18, 0]);
  const hipHelpers = roll.chance(0.2);
  for (const [side, sign] of [["left", 1], ["right", -1]]) {
    const run = (parent, steps) =>
      steps.reduce((above, [name, x, y, z = 0]) => figure.add(above, [sign * x, y, z], name && side + name), parent);
    const hand = run(top, [
      ...collars ? [["Shoulder", 0.03, armHeight]] : [],
      ["UpperArm", shoulderWidth, armHeight],
      ["LowerArm", shoulderWidth + upperArm, armHeight],
      ["Hand", shoulderWidth + upperArm + forearm, armHeight],
    ]);
    if (fingers) addHand(figure, side, sign, hand, handSize, { tips, metacarpals });
    else if (tips) run(hand, [[undefined, Math.abs(hand.position.x) + 0.1, armHeight]]);
    run(hipHelpers ? figure.add(hips, hips.position) : hips, [
      ["UpperLeg", hipWidth, hipHeight],
      ["LowerLeg", hipWidth, ankle + shin],
      ["Foot", hipWidth, ankle],
      ["Toes", hipWidth, 0.015, 0.13],
      ...tips ? [[undefined, hipWidth, 0, 0.2]] : [],
    ]);
  }
  addOrnaments(figure, roll, { head, hips, top });
  return figure;
}
