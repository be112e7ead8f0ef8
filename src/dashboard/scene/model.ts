// An uploaded glTF or VRM file as a body.
import { type VRM, VRMUtils } from "@pixiv/three-vrm";
import * as THREE from "three";
import type { Pose, SkeletonNode } from "../../retarget/document.ts";
import { type CharacterMesh, placeAtRest } from "./character-mesh.ts";
import { parseGltf } from "./parse-gltf.ts";

/** Hair is thrown about by a longer step than this, in seconds. */
const MAX_SPRING_STEP = 1 / 20;

/** Rejects, with a clause that says why, if there is no mesh to show. `flaw` is a clause about what is left out. */
export async function loadModel(
  bytes: ArrayBuffer,
  skeleton: readonly SkeletonNode[],
  asVrm: boolean,
): Promise<CharacterMesh & { readonly flaw?: string }> {
  const { gltf, nodes, flaw } = await parseGltf(bytes, skeleton.map(({ node }) => node!), asVrm);
  // The file may have been saved away from rest.
  skeleton.forEach((rest, entry) => placeAtRest(nodes[entry], rest));
  // The skeleton need not be in the file's default scene, nor in any.
  let root = nodes[0];
  while (root.parent) root = root.parent;
  if (root === nodes[0]) root = (gltf.scene ?? new THREE.Group()).add(root);

  const meshes: THREE.Mesh[] = [], fileNodes = new Map<number, THREE.Object3D>();
  root.traverse((object) => {
    const index = gltf.parser.associations.get(object)?.nodes;
    if (index !== undefined) fileNodes.set(index, object);
    if (object instanceof THREE.Mesh) meshes.push(object);
    if (object instanceof THREE.Light) object.intensity = 0;
  });
  if (meshes.length === 0) throw new Error("it has no mesh");

  const vrm: VRM | undefined = gltf.userData.vrm ?? undefined;
  let placed = false, expressed: string[] = [];
  root.updateMatrixWorld(true);
  return {
    root,
    nodes,
    fileNodes,
    flaw,
    top: new THREE.Box3().setFromObject(root).max.y,
    /** A name is one of a VRM's expressions, or in a plain glTF file a morph target. */
    setExpressions(values: Pose["values"]): void {
      const names = Object.keys(values ?? {});
      for (const name of new Set([...expressed, ...names])) {
        const value = names.includes(name) ? values![name] : 0, expressions = vrm?.expressionManager;
        if (expressions?.expressions.some(({ expressionName }) => expressionName === name)) {
          expressions.setValue(name, value);
        }
        for (const { morphTargetDictionary: targets = {}, morphTargetInfluences } of expressions ? [] : meshes) {
          if (Object.hasOwn(targets, name)) morphTargetInfluences![targets[name]] = value;
        }
      }
      expressed = names;
    },
    updateSprings(seconds: number): void {
      if (!placed) vrm?.springBoneManager?.reset();
      placed = true;
      vrm?.update(Math.min(seconds, MAX_SPRING_STEP));
    },
    dispose: () => VRMUtils.deepDispose(root),
  };
}
