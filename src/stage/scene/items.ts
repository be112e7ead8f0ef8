// An item in a character's hands: it follows a bone, and plays its own clips by its holder's layers.
import { FITTED_ROTATIONS } from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import type { Quat } from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import { type Channel, type NodePath, sampleKeys } from "../../motion/clips/channel.ts";
import type { Item } from "../../motion/items/item.ts";
import { type Part, splitParts } from "../../motion/parts.ts";
import type { Layers } from "../../motion/tracks/layers.ts";
import type { RigDescription, Root } from "../../retarget/document.ts";
import type { SolvedPose } from "../../retarget/solved.ts";
import type { HumanBone } from "../../pose/humanoid.ts";
import { jointOf } from "../../rig/volumes.ts";
import type { SceneRig } from "./scene-rig.ts";
import type { HeightCorrection, Translations } from "./height.ts";
import type { CharacterSpec } from "./schema.ts";

/** Before an item's name among a pose document's rigs. No rig's own name has a slash. */
export const ITEM_PREFIX = "item/";

/** Every node is animated. */
export function describeItem({ nodes }: Item): RigDescription {
  return { skeleton: nodes.map((node) => ({ ...node, humanoid: null })), animated: [...nodes.keys()] };
}

/** A holder at one moment. */
export interface Holder {
  readonly id: string;
  readonly root: Root;
  readonly pose: Float32Array;
  readonly translations: Translations | undefined;
  readonly height: number;
  readonly layers: Layers;
}

type Value = readonly number[];

function mix(a: Value, b: Value, share: number): Value {
  return a.length === 4 ? quat.slerp(quat.read(a), quat.read(b), share) : vec3.lerp(vec3.read(a), vec3.read(b), share);
}

/** Adds how far `key` is from `rest`, `alpha` times over. */
function add(below: Value, rest: Value, key: Value, alpha: number): Value {
  if (below.length === 3) return below.map((value, c) => value + alpha * (key[c] - rest[c]));
  return quat.multiply(quat.read(below), quat.invert(quat.read(rest)), quat.read(mix(rest, key, alpha)));
}

export class HeldItem {
  readonly item: Item;
  readonly rig: string;
  readonly #label: string;
  readonly #spec: CharacterSpec["items"][number];
  readonly #sceneRig: SceneRig;
  readonly #heightCorrection: HeightCorrection;
  readonly #heightClip: string;
  readonly #bone: HumanBone | undefined;
  readonly #lineage: readonly number[];
  readonly #parts: readonly Part[] | undefined;
  /** By clip name, then by node and path. */
  readonly #channels: ReadonlyMap<string, ReadonlyMap<string, Channel>>;

  /** `label` tells it from its holder's other items. */
  constructor(
    item: Item,
    spec: CharacterSpec["items"][number],
    label: string,
    holder: { sceneRig: SceneRig; heightCorrection: HeightCorrection; heightClip: string; flat: boolean },
  ) {
    this.item = item;
    this.rig = ITEM_PREFIX + spec.item;
    this.#label = label;
    this.#spec = spec;
    this.#sceneRig = holder.sceneRig;
    this.#heightCorrection = holder.heightCorrection;
    this.#heightClip = holder.heightClip;
    // A bone that the rig lacks passes the item to the nearest one above it, which may be implied.
    const { anatomy } = holder.sceneRig.plan.tPose, wanted = spec.bone === null ? undefined : spec.bone ?? item.bone;
    const bone = this.#bone = wanted && (anatomy.hasJoint(wanted) ? wanted : anatomy.standardParent(wanted));
    this.#lineage = holder.sceneRig.lineage(bone ? [anatomy.owner(bone)] : []);
    this.#parts = holder.flat ? splitParts(item) : undefined;
    this.#channels = new Map([...item.clips].map(([name, { channels }]) => [
      name,
      new Map(channels.map((channel) => [`${channel.node} ${channel.path}`, channel])),
    ]));
  }

  pose(holder: Holder): SolvedPose {
    const { nodes } = this.item, values = new Float32Array(FITTED_ROTATIONS + 4 * nodes.length), bone = this.#bone;
    const size = bone ? this.#heightCorrection.bone(bone, holder.height) : this.#heightCorrection.legs(holder.height);
    const translations: Record<number, Vec3> = {}, scales: Record<number, Vec3> = {};
    nodes.forEach((node, i) => {
      // An item with no height clip of its own grows as its bone does.
      const growth = node.parent < 0 && !this.#channels.has(this.#heightClip) ? size : 1;
      const [translation, scale] = (["translation", "scale"] as const)
        .map((path) => vec3.scale(vec3.read(this.#blend(i, path, holder)), growth));
      values.set(this.#blend(i, "rotation", holder), FITTED_ROTATIONS + 4 * i);
      if (i === 0) values.set(translation);
      else if (vec3.distance(translation, node.translation) > 0) translations[i] = translation;
      if (vec3.distance(scale, node.scale) > 0) scales[i] = scale;
    });
    const unlessEmpty = (changes: Translations): Translations | undefined =>
      Object.keys(changes).length > 0 ? changes : undefined;
    const scene = {
      root: this.#root(holder, size),
      attachedTo: { id: holder.id, bone: bone && this.#sceneRig.plan.tPose.anatomy.owner(bone) },
      translations: unlessEmpty(translations),
      scales: unlessEmpty(scales),
      parts: this.#parts,
    };
    return { id: `${holder.id}/${this.#label}`, rig: this.rig, values, at: 0, bones: nodes.length, scene };
  }

  #blend(node: number, path: NodePath, { layers, height }: Holder): Value {
    const rest = this.item.nodes[node][path], key = `${node} ${path}`;
    const played = layers.fold<Value>(rest, (below, layer) => {
      const { clip, duration } = layer.slot, { cue, alpha } = layer.playing, name = clip?.name ?? cue.name;
      const channel = name === this.#heightClip ? undefined : this.#channels.get(name)?.get(key);
      if (!channel) return below;
      // The holder's clip sets the loop, so the two never drift apart. One with no length leaves that to the item's.
      const value = sampleKeys(channel, layer.within(duration || this.item.clips.get(name)!.duration));
      return cue.additive ? add(below, rest, value, alpha) : mix(below, value, alpha);
    }, mix);
    const corrected = this.#channels.get(this.#heightClip)?.get(key);
    return corrected ? add(played, rest, sampleKeys(corrected, 0), height) : played;
  }

  #root({ root, pose, translations }: Holder, size: number): Root {
    const sceneRig = this.#sceneRig, { tPose } = sceneRig.plan, bone = this.#bone;
    const owner = bone && tPose.anatomy.owner(bone);
    const joint = owner && sceneRig.posed(pose, translations, this.#lineage)[sceneRig.entryOf(owner)];
    const axes: Quat = joint ? quat.multiply(joint.rotation, quat.invert(tPose.rotation(owner))) : tPose.facing;
    const implied = bone === owner ? vec3.ZERO : vec3.sub(jointOf(tPose, bone!), jointOf(tPose, owner!));
    const local = vec3.scale(vec3.add(implied, this.#spec.position), size);
    const offset = vec3.add(joint?.position ?? vec3.ZERO, quat.rotate(axes, local));
    return {
      position: vec3.add(root.position, quat.rotate(root.rotation, offset)),
      rotation: quat.normalize(quat.multiply(root.rotation, axes, this.#spec.rotation)),
    };
  }
}
