// Gives everyone and everything in view an actor of their rig, and keeps those of people who left for the next to come.
import * as THREE from "three";
import { PosewireError } from "../../errors.ts";
import type { Cutout } from "../../motion/parts.ts";
import type { Pose, RigDescription } from "../../retarget/document.ts";
import type { ModelLink } from "../../stage/protocol.ts";
import { messageOf } from "../dom.ts";
import { request } from "../service.ts";
import { Avatar } from "./avatar.ts";
import type { Actor, CharacterMesh } from "./character-mesh.ts";
import { coarseLook, fineLook } from "./figure-looks.ts";
import { buildFigure } from "./figure.ts";
import { buildShapes, Prop } from "./prop.ts";
import type { Playback } from "./playback.ts";
import { measureStature } from "./rig-size.ts";
import { InstancedSkinnedMesh } from "./instanced-skinned-mesh.ts";

/** A character's id has no slash, and that of a crowd's member has. What a member holds is part of the crowd. */
export const isInCrowd = ({ id, root, attachedTo }: Pose): boolean =>
  root !== undefined && (attachedTo?.id ?? id).includes("/");

interface Costume {
  readonly rig: RigDescription;
  readonly model: ModelLink | undefined;
  /** Present for an item. */
  readonly item: Cutout | undefined;
}

/** The actors of one rig. */
class Wardrobe {
  readonly #spare: Actor[] = [];
  readonly #worn = new Map<string | undefined, Actor>();
  #throng: InstancedSkinnedMesh | "making" | undefined;
  #bytes: Promise<ArrayBuffer> | undefined;
  #making = false;
  #disposed = false;
  /** Why a figure stands in for the rig's own mesh. */
  fault: string | undefined;
  /** The fault was in getting the file, so another try may do better. */
  worthRetrying = false;

  constructor(readonly costume: Costume, readonly stage: THREE.Object3D) {}

  get loading(): boolean {
    return this.#making && this.#worn.size === 0 || this.#throng === "making";
  }

  /** Shows these poses and no others. `undefined` is an avatar at rest. One whose model is still loading is left out. */
  dress(poses: readonly (Pose | undefined)[], seconds: number): Actor[] {
    for (const [id, actor] of this.#worn) {
      if (poses.some((pose) => pose?.id === id)) continue;
      this.#worn.delete(id);
      this.#spare.push(actor);
      actor.object.removeFromParent();
    }
    return poses.flatMap((pose) => {
      const actor = this.#worn.get(pose?.id) ?? this.#spare.pop();
      if (!actor) {
        if (!this.#making) this.#makeSpare();
        return [];
      }
      if (!actor.object.parent) this.stage.add(actor.object);
      this.#worn.set(pose?.id, actor);
      actor.show(pose, seconds);
      return [actor];
    });
  }

  /** Shows these poses by instancing. */
  gather(poses: readonly Pose[]): void {
    if (this.#throng instanceof InstancedSkinnedMesh) this.#throng.show(poses);
    else if (poses.length > 0 && !this.#throng) this.#makeThrong();
  }

  dispose(): void {
    this.#disposed = true;
    for (const actor of [...this.#spare, ...this.#worn.values()]) actor.dispose();
    if (this.#throng instanceof InstancedSkinnedMesh) this.#throng.dispose();
  }

  async #makeSpare(): Promise<void> {
    this.#making = true;
    const actor = await this.#makeActor(fineLook);
    if (this.#disposed) return actor.dispose();
    this.#spare.push(actor);
    this.#making = false;
  }

  async #makeThrong(): Promise<void> {
    this.#throng = "making";
    const actor = await this.#makeActor(coarseLook);
    if (this.#disposed) return actor.dispose();
    this.#throng = new InstancedSkinnedMesh(actor);
    this.stage.add(this.#throng.object);
  }

  async #makeActor(look: typeof fineLook): Promise<Actor> {
    const { rig, item } = this.costume, body = await this.#loadModel();
    if (item) return new Prop(rig, body ?? buildShapes(rig.skeleton, item.slots));
    const stature = measureStature(rig.skeleton);
    return new Avatar(rig, stature, body ?? buildFigure(rig.skeleton, stature, look));
  }

  async #loadModel(): Promise<CharacterMesh | undefined> {
    const { model, rig } = this.costume;
    if (!model || this.fault || !["gltf", "vrm0", "vrm1"].includes(model.format)) return undefined;
    try {
      this.#bytes ??= request(model.url).then((response) => response.arrayBuffer());
      const [{ loadModel }, bytes] = await Promise.all([import("./model.ts"), this.#bytes]);
      return await loadModel(bytes, rig.skeleton, model.format !== "gltf");
    } catch (error) {
      this.fault = messageOf(error).replace(/\.$/, "");
      this.worthRetrying = error instanceof PosewireError || error instanceof TypeError;
      return undefined;
    }
  }
}

export class CharacterViews {
  readonly object = new THREE.Group();
  #wardrobes = new Map<string, Wardrobe>();
  #defaultRig = "";

  /** Keeps the avatars of rigs that are unchanged, so that a new setting does not load a model again. */
  cast({ header, models, scene }: Playback): void {
    const earlier = this.#wardrobes;
    this.#wardrobes = new Map();
    this.#defaultRig = header.rig;
    for (const [name, { skeleton, animated }] of Object.entries({ ...header.rigs, [header.rig]: header })) {
      const rig = { skeleton, animated }, model = Object.hasOwn(models, name) ? models[name] : undefined;
      const item = scene && Object.hasOwn(scene.items, name) ? scene.items[name] : undefined;
      const old = earlier.get(name), costume = { rig, model, item };
      const unchanged = old && !old.worthRetrying && JSON.stringify(old.costume) === JSON.stringify(costume);
      if (unchanged) earlier.delete(name);
      this.#wardrobes.set(name, unchanged ? old : new Wardrobe(costume, this.object));
    }
    for (const wardrobe of earlier.values()) wardrobe.dispose();
  }

  /** With `standIn`, an empty stage shows the default rig at rest. Gives the people who are in no crowd. */
  show(poses: readonly Pose[], standIn: boolean, seconds: number): Avatar[] {
    const wanted = poses.length === 0 && standIn ? [undefined] : poses;
    return [...this.#wardrobes].flatMap(([name, wardrobe]) => {
      const own = wanted.filter((pose) => (pose?.rig ?? this.#defaultRig) === name);
      wardrobe.gather(own.filter((pose): pose is Pose => pose !== undefined && isInCrowd(pose)));
      return wardrobe.dress(own.filter((pose) => !pose || !isInCrowd(pose)), seconds);
    }).filter((actor) => actor instanceof Avatar);
  }

  /** Sentences about rigs that are not shown as their files have them. */
  get notes(): string[] {
    return [...this.#wardrobes].flatMap(([name, { fault, loading, costume: { model, item } }]) => {
      if (fault) return [item ? `“${name}” is not drawn: ${fault}.` : `A figure stands in for “${name}”: ${fault}.`];
      return loading && model ? [`Loading “${name}”…`] : [];
    });
  }
}
