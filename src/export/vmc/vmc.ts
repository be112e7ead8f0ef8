// Poses as packets of the VMC protocol: OSC bundles, one per UDP datagram. docs/vmc.md says what is sent.
import { FITTED_ROTATIONS } from "../../kernels/layout.ts";
import * as quat from "../../math/quat.ts";
import * as vec3 from "../../math/vec3.ts";
import type { Quat } from "../../math/quat.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { Root } from "../../retarget/document.ts";
import type { SolvedPose } from "../../retarget/solved.ts";
import type { HumanBone } from "../../pose/humanoid.ts";
import type { Rig } from "../../rig/rig.ts";
import { animatedBones } from "../../rig/skeleton.ts";
import { importRotation, type Space, type SpaceMap, spaceOf, worldSpaceOf } from "../../rig/space.ts";
import { TPose } from "../../rig/t-pose.ts";
import { unityBoneName, type VmcBone, vmcSkeleton } from "./bones.ts";
import type { VmcMode } from "./modes.ts";
import { type FloatPlace, type OscMessage, packBundles } from "./osc.ts";
import { arkitNames, VmcValues, vrm0Names } from "./values.ts";

const MAX_BUNDLE_BYTES = 1500;
const UNITY = worldSpaceOf("unity");

/** A model is loaded, and the sender's time. They go with every frame. */
const status = (time: number): OscMessage[] => [
  { address: "/VMC/Ext/OK", integer: 1 },
  { address: "/VMC/Ext/T", floats: [time] },
];

/** The position and rotation of a child of `root`, as a message's seven floats. */
const inWorld = (root: Root, position: Vec3, rotation: Quat): number[] => [
  ...vec3.add(root.position, quat.rotate(root.rotation, position)),
  ...quat.multiply(root.rotation, rotation),
];

interface VmcOptions {
  /** Default `original`. */
  readonly mode?: VmcMode;
  /** The space that the poses were made in, as their header says. Default `gltf`. The packets are the same in each. */
  readonly space?: Space;
}

/** Encodes one rig's poses, which have been fitted to the normalized skeleton `vmc` too. Make one per rig and receiver. */
export class VmcEncoder {
  readonly #floats: "values" | "normalized";
  readonly #toGltf: SpaceMap;
  /** An implied bone has the slot −1, and the hips have no parent. */
  readonly #bones: readonly (VmcBone & { slot: number; parent: HumanBone | undefined })[];
  readonly #root: (root: Root) => Root;
  readonly #rootInHips: boolean;
  readonly #values: VmcValues;
  readonly #bundles: readonly Uint8Array[];
  /** Of the root, each bone, OK and T. */
  readonly #places: readonly FloatPlace[];

  constructor(rig: Rig, { mode = "original", space = "gltf" }: VmcOptions = {}) {
    const { root, floats, bones } = vmcSkeleton(rig, mode), pose = new TPose(rig), slots = animatedBones(rig);
    // Each change of space is its own inverse.
    this.#toGltf = spaceOf(rig, floats === "values" ? space : "gltf");
    this.#floats = floats;
    this.#rootInHips = mode === "godot";
    this.#values = new VmcValues(mode === "godot" ? arkitNames : vrm0Names);
    this.#bones = [...bones].map(([bone, sent]) => (
      { ...sent, slot: slots.indexOf(bone), parent: pose.humanoidParent(bone) }
    ));
    // A scene's root turns the model as it was loaded. The receiver's has to turn one that already faces +Z.
    const world = worldSpaceOf(space), loaded = quat.multiply(importRotation(rig, space), pose.facing);
    const heading = (rotation: Quat): Quat => UNITY.rotation(quat.multiply(world.rotation(rotation), loaded));
    this.#root = ({ position, rotation }) => ({
      position: UNITY.position(world.position(position)),
      rotation: quat.multiply(heading(rotation), root),
    });

    const { bundles, places } = packBundles([
      { address: "/VMC/Ext/Root/Pos", text: "root", floats: [...vec3.ZERO, ...root] },
      ...[...bones].map(([bone, { offset }]) => ({
        address: "/VMC/Ext/Bone/Pos",
        text: unityBoneName(bone),
        floats: [...offset, ...quat.IDENTITY],
      })),
      ...status(0),
    ], MAX_BUNDLE_BYTES);
    this.#bundles = bundles;
    this.#places = places;
  }

  /**
   * One frame's datagrams. `time` is in seconds. Without a pose, as when nobody is in view, the
   * receiver hears that the sender is still there and keeps its last pose.
   */
  encode(pose: SolvedPose | undefined, time: number): Uint8Array[] {
    if (!pose) return packBundles(status(time), MAX_BUNDLE_BYTES).bundles;
    const packets = this.#bundles.map((bundle) => bundle.slice());
    const views = packets.map((packet) => new DataView(packet.buffer));
    const write = ({ bundle, byte }: FloatPlace, first: number, floats: readonly number[]): void =>
      floats.forEach((value, i) => views[bundle].setFloat32(byte + 4 * (first + i), value));

    const { root, values = {} } = pose.scene ?? {}, floats = pose[this.#floats]!;
    const placed = root && this.#root(root), aboveHips = this.#rootInHips ? placed : undefined;
    if (placed && !aboveHips) write(this.#places[0], 0, [...placed.position, ...placed.rotation]);
    this.#bones.forEach(({ offset, hips, rotation, slot, parent }, i) => {
      const place = this.#places[1 + i];
      // Height correction lengthens every step from a bone's humanoid parent to it alike.
      if (parent && pose.stretch) write(place, 0, vec3.scale(offset, pose.stretch(parent)));
      if (slot < 0) return;
      const local = quat.read(floats, pose.at + FITTED_ROTATIONS + 4 * slot);
      const sent = quat.normalize(rotation(this.#toGltf.rotation(local)));
      if (parent) return write(place, 3, sent);
      const position = hips(this.#toGltf.position(vec3.read(floats, pose.at)));
      write(place, 0, aboveHips ? inWorld(aboveHips, position, sent) : [...position, ...sent]);
    });
    write(this.#places[this.#places.length - 1], 0, [time]);
    return [...packets, ...this.#values.encode(values, MAX_BUNDLE_BYTES)];
  }
}
