// The 3D picture: the WebGL renderer, camera, lights and floor.
import * as THREE from "three";
import * as vec3 from "../../math/vec3.ts";
import type { Vec3 } from "../../math/vec3.ts";
import type { CameraView } from "../../motion/orbit-camera.ts";
import { bufferSize } from "./canvas-size.ts";

/** Metres. */
const FLOOR_RADIUS = 9;
const KEY_LIGHT_DIRECTION = new THREE.Vector3(0.45, 0.8, 0.55).normalize();

function canvasTexture(size: number, paint: (context: CanvasRenderingContext2D) => void): THREE.CanvasTexture {
  const canvas = new OffscreenCanvas(size, size);
  paint(canvas.getContext("2d") as unknown as CanvasRenderingContext2D);
  return new THREE.CanvasTexture(canvas as unknown as HTMLCanvasElement);
}

/** Half-metre tiles that fade into the page's background. */
function tiledFloor(): THREE.MeshLambertMaterial {
  const map = canvasTexture(128, (context) => {
    context.fillStyle = "#6a7180";
    context.fillRect(0, 0, 128, 128);
    context.fillStyle = "#565c69";
    context.fillRect(1, 1, 126, 126);
  });
  map.colorSpace = THREE.SRGBColorSpace;
  map.wrapS = map.wrapT = THREE.RepeatWrapping;
  map.anisotropy = 4;
  const alphaMap = canvasTexture(256, (context) => {
    const fade = context.createRadialGradient(128, 128, 0, 128, 128, 128);
    for (let i = 0; i <= 16; i++) fade.addColorStop(i / 16, `hsl(0 0% ${100 * (1 - (i / 16) ** 2) ** 5}%)`);
    context.fillStyle = fade;
    context.fillRect(0, 0, 256, 256);
  });
  return new THREE.MeshLambertMaterial({ map, alphaMap, transparent: true, depthWrite: false });
}

export class SceneRenderer {
  readonly scene = new THREE.Scene();
  readonly #floor: THREE.Mesh<THREE.BufferGeometry, THREE.MeshLambertMaterial | THREE.ShadowMaterial>;
  readonly #camera = new THREE.PerspectiveCamera(40, 1, 0.04, 400);
  readonly #key = new THREE.DirectionalLight(0xfff6ec, 2.3);
  /** Absent where the browser gives no WebGL 2. The controls still work then. */
  readonly renderer: THREE.WebGLRenderer | undefined;

  /** With the floor `shadow`, the characters and their shadows are all that is not transparent. */
  constructor(readonly canvas: HTMLCanvasElement, floorStyle: "tiles" | "shadow") {
    const context = canvas.getContext("webgl2", { antialias: true, alpha: true });
    if (context) {
      this.renderer = new THREE.WebGLRenderer({ canvas, context, alpha: true });
      this.renderer.toneMapping = THREE.NeutralToneMapping;
      this.renderer.shadowMap.enabled = true;
      this.renderer.setClearAlpha(0);
    }

    this.#key.castShadow = true;
    this.#key.shadow.mapSize.setScalar(1024);
    this.#key.shadow.radius = 2;
    const rim = new THREE.DirectionalLight(0xb4ccff, 1.1);
    rim.position.set(-3, 1.5, -2.5);
    const floor = this.#floor = new THREE.Mesh(
      new THREE.CircleGeometry(1, 32).rotateX(-Math.PI / 2),
      floorStyle === "tiles" ? tiledFloor() : new THREE.ShadowMaterial({ opacity: 0.25, depthWrite: false }),
    );
    floor.receiveShadow = true;
    floor.renderOrder = -100;
    const sky = new THREE.HemisphereLight(0xeef2ff, 0x6c6870, 1.5);
    this.scene.add(this.#camera, this.#key, this.#key.target, rim, sky, floor);
  }

  get aspect(): number {
    return this.canvas.clientWidth / this.canvas.clientHeight || 1;
  }

  /** Fits the shadow map to a sphere, in metres. */
  fitShadowMap(centre: THREE.Vector3, radius: number): void {
    const { position, target, shadow } = this.#key;
    target.position.copy(centre);
    position.copy(centre).addScaledVector(KEY_LIGHT_DIRECTION, 2 * radius);
    Object.assign(shadow.camera, { left: -radius, right: radius, top: radius, bottom: -radius, far: 5 * radius });
    shadow.camera.updateProjectionMatrix();
    shadow.normalBias = 0.008 * radius;
  }

  /** A position in normalised device coordinates, from −1 to 1 each way. Nothing, if it is behind the camera. */
  project(position: Vec3): THREE.Vector3 | undefined {
    const seen = new THREE.Vector3(...position).project(this.#camera);
    return Math.abs(seen.z) < 1 ? seen : undefined;
  }

  /** The position at a given height that is seen at (x, y) in the picture, if it is within the camera's range. */
  unproject(x: number, y: number, height: number): Vec3 | undefined {
    const caster = new THREE.Raycaster(), level = new THREE.Plane(new THREE.Vector3(0, 1, 0), -height);
    caster.setFromCamera(new THREE.Vector2(x, y), this.#camera);
    const hit = caster.ray.intersectPlane(level, new THREE.Vector3());
    return hit && hit.distanceTo(this.#camera.position) < this.#camera.far / 4 ? hit.toArray() : undefined;
  }

  /** The floor's edge moves and its tiles stay put. */
  #placeFloor([x, , z]: Vec3, radius: number): void {
    const { position, scale, material } = this.#floor;
    position.set(x, 0, z);
    scale.setScalar(radius);
    if (!("map" in material)) return;
    material.map!.repeat.setScalar(4 * radius);
    material.map!.offset.set(2 * (x - radius) % 1, -2 * (z + radius) % 1);
  }

  /** With `floorFollows`, the floor lies wherever the camera looks. */
  render(view: CameraView, floorFollows: boolean): void {
    const distance = vec3.distance(view.position, view.lookAt);
    this.#placeFloor(floorFollows ? view.lookAt : vec3.ZERO, Math.max(FLOOR_RADIUS, floorFollows ? 1.3 * distance : 0));
    this.#camera.near = Math.max(0.04, distance / 200);
    this.#camera.far = Math.max(400, 10 * distance);
    this.#camera.position.set(...view.position);
    this.#camera.quaternion.set(...view.rotation);
    this.#camera.fov = view.fieldOfView;
    this.#camera.aspect = this.aspect;
    this.#camera.updateProjectionMatrix();
    this.#camera.updateMatrixWorld();
    const { canvas } = this, { width, height } = bufferSize(canvas);
    if (!this.renderer || width === 0 || height === 0) return;
    if (canvas.width !== width || canvas.height !== height) this.renderer.setSize(width, height, false);
    this.renderer.render(this.scene, this.#camera);
  }
}
