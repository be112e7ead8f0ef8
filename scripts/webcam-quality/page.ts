// The browser's half of film.ts: draws a posed model as a camera would see it, and gives the picture to the tracker.
import * as THREE from "three";
import { GLTFLoader } from "three/addons/loaders/GLTFLoader.js";
import type { LandmarkFrame } from "../../src/dashboard/webcam/landmarks.ts";
import { Tracker } from "../../src/dashboard/webcam/tracker.ts";
import { litScene } from "../browser/lit-scene.ts";
import type { Pose, PoseDocument } from "../quality/poses.ts";
import type { Camera } from "./shots.ts";

export interface Studio {
  /** `model` is a GLB in base64. */
  prepare(model: string, rig: Pick<PoseDocument, "skeleton" | "animated">, camera: Camera): Promise<void>;
  shoot(pose: Pose, time: number): Promise<LandmarkFrame>;
}

function sceneAround(model: THREE.Object3D): THREE.Scene {
  const floor = new THREE.Mesh(new THREE.PlaneGeometry(20, 20), new THREE.MeshBasicMaterial({ color: 0x9a9488 }));
  return litScene(model).add(floor.rotateX(-Math.PI / 2));
}

const studio: Partial<Studio> = {
  async prepare(model, { skeleton, animated }, { width, height, verticalFov, position, target }): Promise<void> {
    const bytes = Uint8Array.from(atob(model), (letter) => letter.charCodeAt(0));
    const gltf = await new GLTFLoader().parseAsync(bytes.buffer, ""), scene = sceneAround(gltf.scene);
    const objects: THREE.Object3D[] = await Promise.all(
      skeleton.map(({ node }) => gltf.parser.getDependency("node", node!)),
    );
    const hips = objects[skeleton.findIndex(({ humanoid }) => humanoid === "hips")];
    const renderer = new THREE.WebGLRenderer({ antialias: true, preserveDrawingBuffer: true });
    renderer.setSize(width, height);
    document.body.replaceChildren(renderer.domElement);
    const camera = new THREE.PerspectiveCamera(verticalFov, width / height, 0.1, 50);
    camera.position.fromArray([...position]);
    camera.lookAt(new THREE.Vector3(...target));
    const tracker = await Tracker.open(new AbortController().signal);

    studio.shoot = async (pose, time): Promise<LandmarkFrame> => {
      hips.position.fromArray([...pose.hips]);
      animated.forEach((entry, slot) => objects[entry].quaternion.fromArray([...pose.rotations], 4 * slot));
      renderer.render(scene, camera);
      return await tracker.track({ image: await createImageBitmap(renderer.domElement), time });
    };
  },
};

Object.assign(globalThis, { studio });
