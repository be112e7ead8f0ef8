// Assigns an actor to each person and item in view, from a pool for each rig. Actors of those who leave are reused.
import * as THREE from "three";
import { PosewireError } from "../../errors.ts";
import type { Cutout } from "../../motion/parts.ts";
import type { Pose, RigDescription } from "../../retarget/document.ts";
import { descriptionOf } from "../../rig/skeleton.ts";
import { hasModel } from "../../rig/rig.ts";
import type { ModelLink } from "../../stage/protocol.ts";
import { messageOf } from "../dom.ts";
import { request } from "../service.ts";
import { Avatar } from "./avatar.ts";
import type { Actor, CharacterMesh } from "./character-mesh.ts";
import type { ModelFile } from "./fbx-model.ts";
import { detailedMesh, type FigureMesh, lowPolyMesh } from "./figure-meshes.ts";
import { buildFigure } from "./figure.ts";
import { buildShapes, Prop } from "./prop.ts";
import { type Playback, rigsOf } from "./playback.ts";
import { measureRig } from "./rig-size.ts";
import { InstancedSkinnedMesh } from "./instanced-skinned-mesh.ts";

/** A character's id has no slash, and that of a crowd's member has. What a member holds is part of the crowd. */
export const isInCrowd = ({ id, root, attachedTo }: Pose): boolean =>
  root !== undefined && (attachedTo?.id ?? id).includes("/");

interface RigAssets {
  readonly rig: RigDescription;
  readonly model: ModelLink | undefined;
  /** Present for an item. */
  readonly item: Cutout | undefined;
}

async function fetchModel({ url, format }: ModelLink): Promise<ModelFile> {
  const bytes = await (await request(url)).arrayBuffer();
  return format === "fbx" ? (await import("./fbx-model.ts")).convertFbx(bytes) : { bytes };
}

/** The actors of one rig. */
class ActorPool {
  readonly #free: Actor[] = [];
  /** By pose id. The avatar at rest has none. */
  readonly #inUse = new Map<string | undefined, Actor>();
  #instanced: InstancedSkinnedMesh | "making" | undefined;
  #file: Promise<ModelFile> | undefined;
  /** Actors are made one at a time, in the background. */
  #making = false;
  #disposed = false;
  /** Why a figure stands in for the rig's own mesh. */
  fault: string | undefined;
  /** What the model is drawn without. */
  flaw: string | undefined;
  /** The fault was in getting the file, so another try may do better. */
  worthRetrying = false;

  constructor(readonly assets: RigAssets, readonly parent: THREE.Object3D) {}

  get loading(): boolean {
    return this.#making && this.#inUse.size === 0 || this.#instanced === "making";
  }

  /** Shows these poses and no others. `undefined` is an avatar at rest. One whose model is still loading is left out. */
  updateActors(poses: readonly (Pose | undefined)[], seconds: number): Actor[] {
    for (const [id, actor] of this.#inUse) {
      if (poses.some((pose) => pose?.id === id)) continue;
      this.#inUse.delete(id);
      this.#free.push(actor);
      actor.object.removeFromParent();
    }
    return poses.flatMap((pose) => {
      const actor = this.#inUse.get(pose?.id) ?? this.#free.pop();
      if (!actor) {
        if (!this.#making) this.#makeFreeActor();
        return [];
      }
      if (!actor.object.parent) this.parent.add(actor.object);
      this.#inUse.set(pose?.id, actor);
      actor.setPose(pose, seconds);
      return [actor];
    });
  }

  /** Shows these poses by instancing. */
  updateInstances(poses: readonly Pose[]): void {
    if (this.#instanced instanceof InstancedSkinnedMesh) this.#instanced.setPoses(poses);
    else if (poses.length > 0 && !this.#instanced) this.#makeInstanced();
  }

  dispose(): void {
    this.#disposed = true;
    for (const actor of [...this.#free, ...this.#inUse.values()]) actor.dispose();
    if (this.#instanced instanceof InstancedSkinnedMesh) this.#instanced.dispose();
  }

  async #makeFreeActor(): Promise<void> {
    this.#making = true;
    const actor = await this.#makeActor(detailedMesh);
    if (this.#disposed) return actor.dispose();
    this.#free.push(actor);
    this.#making = false;
  }

  async #makeInstanced(): Promise<void> {
    this.#instanced = "making";
    const actor = await this.#makeActor(lowPolyMesh);
    if (this.#disposed) return actor.dispose();
    this.#instanced = new InstancedSkinnedMesh(actor);
    this.parent.add(this.#instanced.object);
  }

  async #makeActor(figureMesh: () => FigureMesh): Promise<Actor> {
    const { rig, item } = this.assets, body = await this.#loadModel();
    if (item) return new Prop(rig, body ?? buildShapes(rig.skeleton, item.slots));
    const rigSize = measureRig(rig);
    return new Avatar(rig, rigSize, body ?? buildFigure(rig, rigSize, figureMesh));
  }

  async #loadModel(): Promise<CharacterMesh | undefined> {
    const { model, rig } = this.assets;
    if (!model || this.fault || !hasModel(model)) return undefined;
    try {
      const [{ loadModel }, { bytes, flaw }] = await Promise.all([
        import("./model.ts"),
        this.#file ??= fetchModel(model),
      ]);
      const body = await loadModel(bytes, rig.skeleton, model.format.startsWith("vrm"));
      this.flaw = flaw ?? body.flaw;
      return body;
    } catch (error) {
      this.fault = messageOf(error).replace(/\.$/, "");
      this.worthRetrying = error instanceof PosewireError || error instanceof TypeError;
      return undefined;
    }
  }
}

export class CharacterViews {
  readonly object = new THREE.Group();
  #pools = new Map<string, ActorPool>();
  #defaultRig = "";

  /** Keeps the avatars of rigs that are unchanged, so that a new setting does not load a model again. */
  setRigs({ header, models, scene }: Playback): void {
    const earlier = this.#pools;
    this.#pools = new Map();
    this.#defaultRig = header.rig;
    for (const [name, description] of rigsOf(header)) {
      const rig = descriptionOf(description), model = Object.hasOwn(models, name) ? models[name] : undefined;
      const item = scene && Object.hasOwn(scene.items, name) ? scene.items[name] : undefined;
      const old = earlier.get(name), assets = { rig, model, item };
      const unchanged = old && !old.worthRetrying && JSON.stringify(old.assets) === JSON.stringify(assets);
      if (unchanged) earlier.delete(name);
      this.#pools.set(name, unchanged ? old : new ActorPool(assets, this.object));
    }
    for (const pool of earlier.values()) pool.dispose();
  }

  /** With `standIn`, an empty stage shows the default rig at rest. Gives the people who are in no crowd. */
  update(poses: readonly Pose[], standIn: boolean, seconds: number): Avatar[] {
    const wanted = poses.length === 0 && standIn ? [undefined] : poses;
    return [...this.#pools].flatMap(([name, pool]) => {
      const own = wanted.filter((pose) => (pose?.rig ?? this.#defaultRig) === name);
      pool.updateInstances(own.filter((pose): pose is Pose => pose !== undefined && isInCrowd(pose)));
      return pool.updateActors(own.filter((pose) => !pose || !isInCrowd(pose)), seconds);
    }).filter((actor) => actor instanceof Avatar);
  }

  /** The rig of an avatar that `update` has just given. */
  rigNameOf({ rig }: Avatar): string {
    return [...this.#pools].find(([, { assets }]) => assets.rig === rig)![0];
  }

  /** Sentences about rigs that are not shown as their files have them. */
  get notes(): string[] {
    return [...this.#pools].flatMap(([name, { fault, flaw, loading, assets: { model, item } }]) => {
      if (fault) return [item ? `“${name}” is not drawn: ${fault}.` : `A figure stands in for “${name}”: ${fault}.`];
      if (flaw) return [`“${name}” is drawn without some textures: ${flaw}.`];
      return loading && model ? [`Loading “${name}”…`] : [];
    });
  }
}
