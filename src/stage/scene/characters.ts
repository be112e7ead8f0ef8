// From a compiled character or crowd to what poses it.
import { quote } from "../../errors.ts";
import { HUMANOID_CUTOUT } from "../../motion/parts-humanoid.ts";
import { type Part, splitParts } from "../../motion/parts.ts";
import { FULL_STRIDE, Gait } from "../../motion/tracks/gait.ts";
import { Pace } from "../../motion/tracks/pace.ts";
import type { Steps } from "../../steps.ts";
import { invalidScene, type SceneClips, within } from "./assets.ts";
import type { CompiledPlayer, CompiledScene } from "./compile.ts";
import { courseOf } from "./courses.ts";
import { type SceneRig, sceneRigOf } from "./scene-rig.ts";
import { Footsteps } from "./footsteps.ts";
import { HeightCorrection } from "./height.ts";
import { HeldItem } from "./items.ts";
import { type Instance, instanceOf } from "./instances.ts";
import { type PlayerSpec, SCENE_LIMITS } from "./schema.ts";
import { Sequencer } from "./sequencer.ts";
import { Walker } from "./walker.ts";

const USUAL_GAIT = ["idle", "walk", "run"];
const INSTANCES_PER_STEP = 128;

/** A character or a crowd. */
export interface SceneCharacter {
  readonly isCrowd: boolean;
  readonly sceneRig: SceneRig;
  readonly sequencer: Sequencer;
  readonly heightCorrection: HeightCorrection;
  readonly heightsVary: boolean;
  readonly gait: Gait;
  readonly instances: readonly Instance[];
  /** One per instance. */
  readonly walkers: readonly Walker[];
  /** The left foot's and the right's. A crowd has none. */
  readonly footsteps: readonly Footsteps[];
  readonly items: readonly HeldItem[];
  readonly keepsHands: boolean;
  readonly cutout: readonly Part[] | undefined;
}

export function gaitOf(spec: PlayerSpec, sceneClips: SceneClips): Gait {
  const clips = (Array.isArray(spec.gait) ? spec.gait : USUAL_GAIT).map((name) => sceneClips.get(name));
  clips.slice(1).forEach(({ name, speed, duration }, i) => {
    if (!speed || duration === 0) {
      throw invalidScene(`The clip ${quote(name)} has no ground speed: give it a "speed" in the scene's "clips".`);
    }
    if (i > 0 && speed <= clips[i].speed!) {
      throw invalidScene(`The clip ${quote(name)} is no faster than the one before: list them from the slowest up.`);
    }
  });
  return new Gait(clips, "copies" in spec ? FULL_STRIDE.unplanted : FULL_STRIDE.planted);
}

export function* characterOf(
  { spec, place, courses }: CompiledPlayer,
  scene: CompiledScene,
  clips: SceneClips,
): Steps<SceneCharacter> {
  const isCrowd = "copies" in spec, flat = !isCrowd && spec.flat;
  const sceneRig = sceneRigOf(scene.rigs.get(spec.rig)!, spec), sequencer = new Sequencer(spec, clips, place);
  const gait = gaitOf(spec, clips),
    heightCorrection = new HeightCorrection(sceneRig.plan, sequencer.heightClip.proportions!);

  const instances: Instance[] = [], walkers: Walker[] = [];
  for (const { course: compiled, pace: knots } of courses) {
    const course = courseOf(compiled), pace = new Pace(course, gait, sceneRig.plan.tPose.legLength, knots);
    for (let copy = 0; copy < (isCrowd ? spec.copies : 1); copy++) {
      if (instances.length % INSTANCES_PER_STEP === 0) yield;
      const instance = instanceOf(spec, instances.length, course, "id" in compiled ? compiled.id : "");
      instances.push(instance);
      walkers.push(new Walker(pace, instance, heightCorrection));
    }
  }
  const footsteps = isCrowd
    ? []
    : [0, 1].map((side) => new Footsteps(side, gait, walkers[0], instances[0], heightCorrection));
  const items = spec.items.map((held, i) => {
    const label = spec.items.findIndex(({ item }) => item === held.item) === i ? held.item : `${held.item}/${i}`;
    const holder = { sceneRig, heightCorrection, heightClip: spec.heightClip, flat };
    return new HeldItem(scene.items.get(held.item)!, held, label, holder);
  });
  within(`${place}.items`, () => {
    const nodes = instances.length * items.reduce((sum, { item }) => sum + item.nodes.length, 0);
    if (nodes <= SCENE_LIMITS.itemNodes) return;
    throw invalidScene(`The members' items have ${nodes} nodes in all, over ${SCENE_LIMITS.itemNodes}: use fewer.`);
  });
  const cutout = flat ? splitParts(HUMANOID_CUTOUT) : undefined;
  const heightsVary = instances.some(({ taller }) => taller !== 0), keepsHands = spec.hands === "reference";
  return {
    isCrowd,
    sceneRig,
    sequencer,
    heightCorrection,
    heightsVary,
    gait,
    instances,
    walkers,
    footsteps,
    items,
    keepsHands,
    cutout,
  };
}
