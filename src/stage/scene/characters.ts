// From a scene's characters and crowds to what poses them. Everything that can be refused is refused here.
import { quote } from "../../errors.ts";
import { HUMANOID_CUTOUT } from "../../motion/parts-humanoid.ts";
import { type Part, splitParts } from "../../motion/parts.ts";
import { type Course, FULL_STRIDE, Gait, Pace, PACE_STEP } from "../../motion/tracks/gait.ts";
import type { Rig } from "../../rig/rig.ts";
import { invalidScene, type SceneAssets, within } from "./assets.ts";
import { type SceneRig, sceneRigOf } from "./scene-rig.ts";
import { Footsteps } from "./footsteps.ts";
import { HeightCorrection } from "./height.ts";
import { HeldItem } from "./items.ts";
import { characterInstance, crowdInstances, type Instance } from "./instances.ts";
import { type CharacterSpec, type CrowdSpec, SCENE_LIMITS, type SceneSpec } from "./schema.ts";
import { Sequencer } from "./sequencer.ts";
import { Walker } from "./walker.ts";

const USUAL_GAIT = ["idle", "walk", "run"];
/** How many looks the paces of a whole scene may take at their courses: under a second's work. */
const MAX_PACE_STEPS = 4e6;
/** A leg longer than this is not in metres. */
const MAX_LEG = 5;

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

interface Listed {
  readonly spec: CharacterSpec | CrowdSpec;
  readonly place: string;
  readonly instances: readonly Instance[];
}

function gaitOf(names: readonly string[], assets: SceneAssets, isCrowd: boolean): Gait {
  const clips = names.map((name) => assets.clip(name));
  clips.slice(1).forEach(({ name, speed, duration }, i) => {
    if (!speed || duration === 0) {
      throw invalidScene(`The clip ${quote(name)} has no ground speed: give it a "speed" in the scene's "clips".`);
    }
    if (i > 0 && speed <= clips[i].speed!) {
      throw invalidScene(`The clip ${quote(name)} is no faster than the one before: list them from the slowest up.`);
    }
  });
  return new Gait(clips, isCrowd ? FULL_STRIDE.unplanted : FULL_STRIDE.planted);
}

function characterOf(
  { spec, place, instances }: Listed,
  rig: Rig,
  assets: SceneAssets,
  paceStep: number,
): SceneCharacter {
  const isCrowd = "routes" in spec, moves = isCrowd || Boolean(spec.path ?? spec.route), flat = !isCrowd && spec.flat;
  const sceneRig = sceneRigOf(rig, !isCrowd || spec.fingers), leg = sceneRig.plan.tPose.legLength;
  const sequencer = new Sequencer(spec, spec.gait === undefined ? moves : spec.gait !== false, assets, place);
  const gait = within(
    `${place}.gait`,
    () => gaitOf(Array.isArray(spec.gait) ? spec.gait : USUAL_GAIT, assets, isCrowd),
  );
  const heightCorrection = new HeightCorrection(sceneRig.plan, sequencer.heightClip.proportions!);
  for (const warning of rig.warnings) assets.warnings.add(warning);
  if (leg > MAX_LEG) {
    assets.warnings.add(
      `The rig ${quote(rig.name)} has legs ${+leg.toFixed(1)} long, and a scene is in metres: scale it down.`,
    );
  }

  const paces = new Map<Course, Pace>();
  const walkers = instances.map((instance) => {
    if (!paces.has(instance.course)) paces.set(instance.course, new Pace(instance.course, gait, leg, paceStep));
    return new Walker(paces.get(instance.course)!, instance, heightCorrection);
  });
  const footsteps = isCrowd
    ? []
    : [0, 1].map((side) => new Footsteps(side, gait, walkers[0], instances[0], heightCorrection));
  const items = spec.items.map((held, i) => {
    const item = within(`${place}.items.${i}`, () => assets.item(held.item));
    const label = spec.items.findIndex(({ item }) => item === held.item) === i ? held.item : `${held.item}/${i}`;
    return new HeldItem(item, held, label, { sceneRig, heightCorrection, heightClip: spec.heightClip, flat });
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

/** The characters, then the crowds. `rig` is for those who name none. */
export function charactersOf(scene: SceneSpec, rig: Rig, assets: SceneAssets): SceneCharacter[] {
  let room: number = SCENE_LIMITS.members;
  const listed: Listed[] = [
    ...scene.characters.map((spec, i) => {
      const place = `characters.${i}`;
      return { spec, place, instances: [characterInstance(spec, assets, place)] };
    }),
    ...scene.crowds.map((spec, i) => {
      const place = `crowds.${i}`, instances = crowdInstances(spec, room, assets, place);
      room -= instances.length;
      return { spec, place, instances };
    }),
  ];
  const courses = new Set(listed.flatMap(({ instances }) => instances.map(({ course }) => course)));
  const seconds = [...courses].reduce((sum, { start, end }) => sum + end - start, 0);

  return listed.map((entry, i) => {
    const { spec: { id, rig: name }, place } = entry;
    within(`${place}.id`, () => {
      if (listed.findIndex(({ spec }) => spec.id === id) < i) {
        throw invalidScene(`The id ${quote(id)} is taken: choose another.`);
      }
    });
    const own = name === undefined || name === rig.name ? rig : within(`${place}.rig`, () => assets.rig(name));
    return characterOf(entry, own, assets, Math.max(PACE_STEP, seconds / MAX_PACE_STEPS));
  });
}
