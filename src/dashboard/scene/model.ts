// An uploaded glTF or VRM file as a body.
import { type VRM, VRMLoaderPlugin, VRMUtils } from "@pixiv/three-vrm";
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { type GLTF, GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { Pose, SkeletonNode } from "../../retarget/document.ts";
import { type CharacterMesh, placeAtRest } from "./character-mesh.ts";

/** Hair is thrown about by a longer step than this, in seconds. */
const MAX_SPRING_STEP = 1 / 20;

async function parse(bytes: ArrayBuffer, asVrm: boolean): Promise<GLTF> {
  // A model may name any address. It gets only what is inside its own file.
  let reachedOutside = false;
  const manager = new THREE.LoadingManager().setURLModifier((url) => {
    if (/^(data|blob):/i.test(url)) return url;
    reachedOutside = true;
    return "data:,";
  });
  const loader = new GLTFLoader(manager).setMeshoptDecoder(MeshoptDecoder);
  // Poses are for the file's own nodes, which three-vrm would otherwise overwrite from its normalized copy.
  if (asVrm) loader.register((parser) => new VRMLoaderPlugin(parser, { autoUpdateHumanBones: false }));
  try {
    return await loader.parseAsync(bytes, "");
  } catch (error) {
    // three-vrm refuses some files whose meshes are sound.
    if (asVrm) return await parse(bytes, false);
    if (reachedOutside) throw new Error("its mesh is in another file. Export it as one .glb");
    const compression = /DRACO|KTX2/.exec(String(error))?.[0];
    throw new Error(compression ? `it uses ${compression} compression. Export it without` : "its mesh cannot be read");
  }
}

/** Rejects, with a clause that says why, if there is no mesh to show. */
export async function loadModel(
  bytes: ArrayBuffer,
  skeleton: readonly SkeletonNode[],
  asVrm: boolean,
): Promise<CharacterMesh> {
  const gltf = await parse(bytes, asVrm);
  const nodes: THREE.Object3D[] = await Promise.all(
    skeleton.map(({ node }) => gltf.parser.getDependency("node", node!)),
  );
  // The file may have been saved away from rest.
  skeleton.forEach((rest, entry) => placeAtRest(nodes[entry], rest));
  // The skeleton need not be in the file's default scene, nor in any.
  let root = nodes[0];
  while (root.parent) root = root.parent;
  if (root === nodes[0]) root = (gltf.scene ?? new THREE.Group()).add(root);

  const meshes: THREE.Mesh[] = [];
  root.traverse((object) => {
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
