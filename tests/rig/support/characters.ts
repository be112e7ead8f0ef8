// Skinned characters with known faults, ready to export.
import { readModel } from "../../../src/gltf/model.ts";
import { readRig } from "../../../src/rig/load.ts";
import { addFlesh, below, FAULTS, toSkinned } from "./awkward.ts";
import { dice, randomFigure } from "./reroll.ts";

/** Always the same figure, in an A-pose, after each of `changes` has had it. */
export function characterWith(...changes) {
  const roll = dice(3), figure = randomFigure(roll);
  figure.restIn({ drop: 40, elbow: 0, spread: 0, knee: 0 });
  addFlesh(figure);
  for (const change of changes) change(figure, roll);
  const { bytes, json } = toSkinned(figure, dice(4), { isNamed: true });
  return { rig: readRig(bytes, { name: "test" }), model: readModel(bytes), json, figure };
}

export function detachLimbs(figure, roll) {
  for (const [name, fault] of Object.entries(FAULTS)) if (/ hang |no parent/.test(name)) fault(figure, roll);
}

/** Leaves each limb one bone. */
export const stiffenLimbs = (figure) =>
  FAULTS["bones are dropped"](figure, { pick: () => ["Hand", "LowerArm", "Foot", "LowerLeg"] });

/** A second skeleton for a coat, with the names `coat_hips` and so on. It has no legs. */
export function addCoat(figure) {
  const copy = (joint, parent) => {
    const twin = Object.assign(figure.add(parent, joint.position), { flesh: joint.flesh });
    if (joint.bone) twin.name = `coat_${joint.bone}`;
    for (const child of joint.children) if (below(child).some(({ bone }) => /Arm/.test(bone))) copy(child, twin);
  };
  copy(figure.bones.hips, figure.root);
}

/**
 * Splits the flesh of each long bone with a twist bone such as `leftLowerArm_twist`, whose half is the far one. It is
 * `beside` the next bone, `in line` before it, or beside its own bone, as in a `Biped`.
 */
export const addTwistBones = (layout) => (figure) => {
  for (const joint of below(figure.root).filter(({ bone }) => /(Upper|Lower)(Arm|Leg)/.test(bone))) {
    const [{ from, to, radius }] = joint.flesh, middle = from.clone().lerp(to, 0.5);
    const next = joint.children.find(({ bone }) => bone);
    if (layout === "in line") figure.insertAbove(next, 0.5);
    const twist = layout === "in line" ? next.parent : figure.add(layout === "Biped" ? joint.parent : joint, middle);
    Object.assign(twist, { name: `${joint.bone}_twist`, flesh: [{ from: middle, to, radius }] });
    joint.flesh = [{ from, to: middle, radius }];
  }
};
