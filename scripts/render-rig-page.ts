// The browser's half of render-rig.ts.
import * as THREE from "three";
import { MeshoptDecoder } from "three/addons/libs/meshopt_decoder.module.js";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import { placeAtRest } from "../src/dashboard/scene/character-mesh.ts";
import type { Pose } from "../src/retarget/document.ts";
import { BONE_PARENTS, type HumanBone } from "../src/pose/humanoid.ts";
import type { RigDescription } from "../src/rig/skeleton.ts";
import { litScene } from "./browser/lit-scene.ts";

export interface Sheet extends RigDescription {
  /** Data URLs: the model, and the files it refers to by their URIs. */
  readonly model: string;
  readonly sideFiles: Readonly<Record<string, string>>;
  readonly columns: readonly { readonly frame: number; readonly pose: Pose }[];
}

interface View {
  readonly title: string;
  /** The bone in the middle of the picture, or none for the whole body. */
  readonly bone?: HumanBone;
  /** Toward the camera, for a character that faces +Z. */
  readonly from: readonly [number, number, number];
  /** The side of the picture, as a share of the model's height. */
  readonly field: number;
}

const VIEWS: readonly View[] = [
  { title: "front", from: [0, 0.1, 1], field: 1.25 },
  { title: "its left", from: [1, 0.1, 0], field: 1.25 },
  { title: "left hand", bone: "leftHand", from: [0.3, 0.2, 1], field: 0.3 },
  { title: "right hand", bone: "rightHand", from: [-0.3, 0.2, 1], field: 0.3 },
  { title: "feet", bone: "leftFoot", from: [1, 0.3, 1], field: 0.5 },
];
/** Pixels. */
const TILE = 280;

/** Returns a PNG as a data URL. The first column is the model at rest. */
async function renderSheet(
  { model, sideFiles, skeleton, animated, impliedJoints = {}, columns }: Sheet,
): Promise<string> {
  const manager = new THREE.LoadingManager().setURLModifier((url) => sideFiles[url] ?? url);
  const gltf = await new GLTFLoader(manager).setMeshoptDecoder(MeshoptDecoder)
    .parseAsync(await (await fetch(model)).arrayBuffer(), "");
  const objects: THREE.Object3D[] = await Promise.all(
    skeleton.map(({ node }) => gltf.parser.getDependency("node", node!)),
  );
  skeleton.forEach((rest, entry) => placeAtRest(objects[entry], rest));
  const objectOf = (bone: HumanBone): THREE.Object3D =>
    objects[skeleton.findIndex(({ humanoid }) => humanoid === bone)] ?? objectOf(BONE_PARENTS[bone]!);
  gltf.scene.updateMatrixWorld(true);
  // A bone that has no node of its own starts at a point of the nearest one above it.
  const onOwner = new Map(
    Object.entries(impliedJoints).map(([bone, joint]) => [
      bone,
      objectOf(bone as HumanBone).worldToLocal(new THREE.Vector3(...joint)),
    ]),
  );
  const positionOf = (bone: HumanBone): THREE.Vector3 =>
    objectOf(bone).localToWorld(onOwner.get(bone)?.clone() ?? new THREE.Vector3());
  if (positionOf("leftUpperLeg").x < positionOf("rightUpperLeg").x) gltf.scene.rotateY(Math.PI);
  gltf.scene.updateMatrixWorld(true);
  if (!gltf.scene.getObjectByProperty("isMesh", true)) throw new Error("The model has no mesh to draw.");
  const height = new THREE.Box3().setFromObject(gltf.scene, true).max.y;
  const scene = litScene(gltf.scene).add(new THREE.GridHelper(8 * height, 64));

  const renderer = new THREE.WebGLRenderer({ antialias: true });
  renderer.setSize(TILE, TILE);
  const canvas = Object.assign(document.createElement("canvas"), {
    width: TILE * (columns.length + 1),
    height: TILE * VIEWS.length,
  });
  const context = canvas.getContext("2d")!;
  context.font = "14px sans-serif";

  const drawColumn = (column: number, label: string): void =>
    VIEWS.forEach(({ title, bone, from, field }, row) => {
      const half = field * height / 2, target = bone ? positionOf(bone) : positionOf("hips").setY(0.55 * height);
      const camera = new THREE.OrthographicCamera(-half, half, half, -half, 0, 4 * height);
      camera.position.set(...from).setLength(2 * height).add(target);
      camera.lookAt(target);
      renderer.render(scene, camera);
      context.drawImage(renderer.domElement, column * TILE, row * TILE);
      context.strokeRect(column * TILE, row * TILE, TILE, TILE);
      context.fillText(`${label}, ${title}`, column * TILE + 6, row * TILE + 18);
    });

  drawColumn(0, "rest");
  columns.forEach(({ frame, pose }, i) => {
    objectOf("hips").position.fromArray(pose.hips);
    for (const [entry, offset] of Object.entries(pose.translations ?? {})) objects[+entry].position.set(...offset);
    for (const [entry, scale] of Object.entries(pose.scales ?? {})) objects[+entry].scale.set(...scale);
    animated.forEach((entry, slot) => objects[entry].quaternion.fromArray([...pose.rotations], 4 * slot));
    drawColumn(i + 1, `frame ${frame}`);
  });
  return canvas.toDataURL("image/png");
}

Object.assign(globalThis, { renderSheet });
