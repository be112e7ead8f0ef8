// A model's nodes and meshes, as FBX objects.
import { quote, type Warn } from "../../errors.ts";
import * as mat4 from "../../math/mat4.ts";
import type { Mat4 } from "../../math/mat4.ts";
import type { AnimatedModel, ModelNode } from "../model/animated-model.ts";
import { type Mesh, meshesOf } from "../model/meshes.ts";
import { addBlendShapes, addGeometry, geometryPartsOf } from "./geometry.ts";
import { convertNodes } from "./hierarchy.ts";
import { MaterialWriter } from "./materials.ts";
import { type AddedNode, addNode } from "./nodes.ts";
import { type FbxObjects, SCENE_ROOT, UniqueNames } from "./objects.ts";
import { addBindPose, addSkin, disagreement } from "./skin.ts";

const UNMOVED = mat4.decompose(mat4.IDENTITY);
/** Centimetres. */
const MAX_DISAGREEMENT = 0.1;

export class FbxScene {
  readonly nodes = new Map<ModelNode, AddedNode>();
  readonly #names = new UniqueNames();
  readonly #materials: MaterialWriter;
  readonly #bound = new Map<bigint, Mat4>();

  constructor(private readonly objects: FbxObjects, model: AnimatedModel, private readonly warn: Warn) {
    const meshes = meshesOf(model, "FBX", warn), conversions = convertNodes(model, meshes, warn);
    const parents = new Set([...model.nodes.values()].map(({ parent }) => parent));
    // A mesh takes the place of a node that is there only for it. Other nodes get one beside their children.
    const onlyHoldsMesh = (node: ModelNode): boolean => !conversions.get(node)!.isBone && !parents.has(node);
    const replaced = new Set(meshes.map(({ node }) => node).filter(onlyHoldsMesh));
    const kept = [...conversions].filter(([node]) => !replaced.has(node));
    // Bones have the first claim to their names, since clips find them by those.
    const names = new Map(
      kept.toSorted(([, a], [, b]) => +b.isBone - +a.isBone).map(([node]) => [node, this.#names.take(node.name)]),
    );
    const parentOf = ({ parent }: ModelNode): bigint => parent ? this.nodes.get(parent)!.id : SCENE_ROOT;
    for (const [node, conversion] of kept) {
      const name = names.get(node)!, type = conversion.isBone ? "LimbNode" : "Null";
      const id = addNode(objects, name, type, conversion.rest, parentOf(node));
      this.nodes.set(node, { id, name, conversion });
      this.#bound.set(id, conversion.bound);
    }

    this.#materials = new MaterialWriter(objects);
    for (const mesh of meshes) {
      const { node, joints } = mesh, name = this.#names.take(node.name), { rest, stretch } = conversions.get(node)!;
      const [place, parent] = joints
        ? [UNMOVED, SCENE_ROOT]
        : replaced.has(node)
        ? [rest, parentOf(node)]
        : [UNMOVED, this.nodes.get(node)!.id];
      const matrices = joints?.map(({ node, inverseBind }) => {
        const { bound, stretch } = conversions.get(node)!;
        return mat4.multiply(bound, mat4.scaling(stretch), inverseBind);
      });
      this.#addMesh(mesh, name, addNode(objects, name, "Mesh", place, parent), matrices ?? [mat4.scaling(stretch)]);
    }
    addBindPose(objects, this.#bound);
  }

  #addMesh(mesh: Mesh, name: string, id: bigint, matrices: readonly Mat4[]): void {
    const { objects } = this, parts = geometryPartsOf(mesh, matrices);
    const materials = [...new Set(mesh.surfaces.map(({ material }) => material))];
    const geometry = addGeometry(objects, name, parts, materials);
    objects.connect(geometry, id);
    for (const material of materials) objects.connect(this.#materials.idOf(material), id);
    addBlendShapes(objects, name, mesh, parts, geometry);
    if (!mesh.joints) return;

    addSkin(objects, name, geometry, parts, mesh.joints, this.nodes);
    this.#bound.set(id, mat4.IDENTITY);
    const centimetres = disagreement(parts, matrices);
    if (centimetres <= MAX_DISAGREEMENT) return;
    this.warn(
      "skin-rebound",
      `The mesh ${quote(name)} was bound in another pose than the rest of its skeleton. ` +
        `The FBX has one bind pose, so near joints the mesh may be about ${Math.ceil(10 * centimetres)} mm off: ` +
        "bind it again, or write GLB.",
    );
  }
}
