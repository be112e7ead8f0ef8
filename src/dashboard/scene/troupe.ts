// Gives everyone in view an avatar of their rig, and keeps those of people who left for the next to come.
import * as THREE from "three";
import { PosewireError } from "../../errors.ts";
import type { Pose, PoseHeader, RigDescription } from "../../retarget/document.ts";
import type { ModelLink } from "../../stage/protocol.ts";
import { messageOf } from "../dom.ts";
import { request } from "../service.ts";
import { Avatar } from "./avatar.ts";
import type { Body } from "./body.ts";
import { buildFigure } from "./figure.ts";
import { measureStature, type Stature } from "./stature.ts";

/** The avatars of one rig. */
class Wardrobe {
  readonly #stature: Stature;
  readonly #spare: Avatar[] = [];
  readonly #worn = new Map<string | undefined, Avatar>();
  #bytes: Promise<ArrayBuffer> | undefined;
  #making = false;
  #disposed = false;
  /** Why a figure stands in for the rig's own mesh. */
  fault: string | undefined;
  /** The fault was in getting the file, so another try may do better. */
  worthRetrying = false;

  constructor(readonly rig: RigDescription, readonly model: ModelLink | undefined, readonly stage: THREE.Object3D) {
    this.#stature = measureStature(rig.skeleton);
  }

  get loading(): boolean {
    return this.#making && this.#worn.size === 0;
  }

  /** Shows these poses and no others. `undefined` is an avatar at rest. One whose model is still loading is left out. */
  dress(poses: readonly (Pose | undefined)[], seconds: number): Avatar[] {
    for (const [id, avatar] of this.#worn) {
      if (poses.some((pose) => pose?.id === id)) continue;
      this.#worn.delete(id);
      this.#spare.push(avatar);
      avatar.object.removeFromParent();
    }
    return poses.flatMap((pose) => {
      const avatar = this.#worn.get(pose?.id) ?? this.#spare.pop();
      if (!avatar) {
        if (!this.#making) this.#makeSpare();
        return [];
      }
      if (!avatar.object.parent) this.stage.add(avatar.object);
      this.#worn.set(pose?.id, avatar);
      avatar.show(pose, seconds);
      return [avatar];
    });
  }

  dispose(): void {
    this.#disposed = true;
    for (const avatar of [...this.#spare, ...this.#worn.values()]) avatar.dispose();
  }

  async #makeSpare(): Promise<void> {
    this.#making = true;
    const body = await this.#loadModel() ?? buildFigure(this.rig.skeleton, this.#stature);
    if (this.#disposed) return body.dispose();
    this.#spare.push(new Avatar(this.rig, this.#stature, body));
    this.#making = false;
  }

  async #loadModel(): Promise<Body | undefined> {
    const { model } = this;
    if (!model || this.fault || !["gltf", "vrm0", "vrm1"].includes(model.format)) return undefined;
    try {
      this.#bytes ??= request(model.url).then((response) => response.arrayBuffer());
      const [{ loadModel }, bytes] = await Promise.all([import("./model.ts"), this.#bytes]);
      return await loadModel(bytes, this.rig.skeleton, model.format !== "gltf");
    } catch (error) {
      this.fault = messageOf(error).replace(/\.$/, "");
      this.worthRetrying = error instanceof PosewireError || error instanceof TypeError;
      return undefined;
    }
  }
}

export class Troupe {
  readonly object = new THREE.Group();
  #wardrobes = new Map<string, Wardrobe>();
  #defaultRig = "";

  /** Keeps the avatars of rigs that are unchanged, so that a new setting does not load a model again. */
  cast(header: PoseHeader, models: Readonly<Record<string, ModelLink>>): void {
    const earlier = this.#wardrobes;
    this.#wardrobes = new Map();
    this.#defaultRig = header.rig;
    for (const [name, { skeleton, animated }] of Object.entries({ ...header.rigs, [header.rig]: header })) {
      const rig = { skeleton, animated }, model = Object.hasOwn(models, name) ? models[name] : undefined;
      const old = earlier.get(name);
      const unchanged = old && !old.worthRetrying &&
        JSON.stringify([old.rig, old.model]) === JSON.stringify([rig, model]);
      if (unchanged) earlier.delete(name);
      this.#wardrobes.set(name, unchanged ? old : new Wardrobe(rig, model, this.object));
    }
    for (const wardrobe of earlier.values()) wardrobe.dispose();
  }

  /** With `standIn`, an empty stage shows the default rig at rest. */
  show(poses: readonly Pose[], standIn: boolean, seconds: number): Avatar[] {
    const wanted = poses.length === 0 && standIn ? [undefined] : poses;
    return [...this.#wardrobes].flatMap(([name, wardrobe]) =>
      wardrobe.dress(wanted.filter((pose) => (pose?.rig ?? this.#defaultRig) === name), seconds)
    );
  }

  /** Sentences about rigs that are not shown as their files have them. */
  get notes(): string[] {
    return [...this.#wardrobes].flatMap(([name, { fault, loading, model }]) => {
      if (fault) return [`A figure stands in for “${name}”: ${fault}.`];
      return loading && model ? [`Loading “${name}”…`] : [];
    });
  }
}
