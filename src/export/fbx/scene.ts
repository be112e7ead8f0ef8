// A model's nodes and meshes, as FBX objects.
import { quote } from "../../errors.ts";
import * as mat4 from "../../math/mat4.ts";
import type { Mat4 } from "../../math/mat4.ts";
import type { AnimatedModel, ModelNode } from "../model/animated-model.ts";
import { type Mesh, meshesOf } from "../model/meshes.ts";
import type { WriterJob } from "../writer.ts";
import { addBlendShapes, addGeometry, meshPartsOf } from "./geometry.ts";
import { placeNodes } from "./hierarchy.ts";
import { FbxMaterials } from "./materials.ts";
import { type AddedNode, addNode } from "./nodes.ts";
import { type FbxObjects, SCENE_ROOT, UniqueNames } from "./objects.ts";
import { addBindPose, addSkin, disagreement } from "./skin.ts";

const UNMOVED = mat4.decompose(mat4.IDENTITY);
/** Centimetres. */
const MAX_DISAGREEMENT = 0.1;

export class FbxScene {
  readonly nodes = new Map<ModelNode, AddedNode>();
  readonly #names = new UniqueNames();
  readonly #materials: FbxMaterials;
  readonly #bound = new Map<bigint, Mat4>();

  constructor(private readonly objects: FbxObjects, model: AnimatedModel, private readonly warn: WriterJob["warn"]) {
    const meshes = meshesOf(model, "FBX", warn), placements = placeNodes(model, meshes, warn);
    const parents = new Set([...model.nodes.values()].map(({ parent }) => parent));
    // A mesh takes the place of a node that is there only for it. Other nodes get one beside their children.
    const isOwn = (node: ModelNode): boolean => !placements.get(node)!.isBone && !parents.has(node);
    const replaced = new Set(meshes.map(({ node }) => node).filter(isOwn));
    const kept = [...placements].filter(([node]) => !replaced.has(node));
    // Bones have the first claim to their names, since clips find them by those.
    const names = new Map(
      kept.toSorted(([, a], [, b]) => +b.isBone - +a.isBone).map(([node]) => [node, this.#names.take(node.name)]),
    );
    const parentOf = ({ parent }: ModelNode): bigint => parent ? this.nodes.get(parent)!.id : SCENE_ROOT;
    for (const [node, placement] of kept) {
      const name = names.get(node)!, type = placement.isBone ? "LimbNode" : "Null";
      const id = addNode(objects, name, type, placement.rest, parentOf(node));
      this.nodes.set(node, { id, name, placement });
      this.#bound.set(id, placement.bound);
    }

    this.#materials = new FbxMaterials(objects);
    for (const mesh of meshes) {
      const { node, joints } = mesh, name = this.#names.take(node.name), { rest, stretch } = placements.get(node)!;
      const [place, parent] = joints
        ? [UNMOVED, SCENE_ROOT]
        : replaced.has(node)
        ? [rest, parentOf(node)]
        : [UNMOVED, this.nodes.get(node)!.id];
      const matrices = joints?.map(({ node, inverseBind }) => {
        const { bound, stretch } = placements.get(node)!;
        return mat4.multiply(bound, mat4.scaling(stretch), inverseBind);
      });
      this.#addMesh(mesh, name, addNode(objects, name, "Mesh", place, parent), matrices ?? [mat4.scaling(stretch)]);
    }
    addBindPose(objects, this.#bound);
  }

  #addMesh(mesh: Mesh, name: string, id: bigint, matrices: readonly Mat4[]): void {
    const { objects } = this, parts = meshPartsOf(mesh, matrices);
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
      `The mesh ${
        quote(name)
      } was bound in another pose than the rest of its skeleton. The FBX has one bind pose, so ` +
        `near joints the mesh may be about ${Math.ceil(10 * centimetres)} mm off: bind it again, or write GLB.`,
    );
  }
}
