// A mouth from VRM's expression values, for the faces that we draw ourselves.
import * as THREE from "three";
import { clamp } from "../../math/scalar.ts";
import type { Pose } from "../../retarget/document.ts";

/** Metres that each value adds at 1: to the half width, to the opening, and to the height of the corners. */
const SHAPES = {
  aa: [0.002, 0.032, 0],
  ih: [0.006, 0.012, 0],
  ou: [-0.014, 0.018, 0],
  ee: [0.009, 0.016, 0],
  oh: [-0.009, 0.03, 0],
  happy: [0.008, 0, 0.02],
  relaxed: [0.003, 0, 0.008],
  sad: [0, 0, -0.018],
  angry: [-0.003, 0, -0.01],
  surprised: [-0.01, 0.028, 0],
};
/** The same three, with every value at 0. */
const CLOSED = [0.024, 0.004, 0];
/** Segments along each lip. */
const STEPS = 12;

/** From corner to corner, in metres from the mouth's middle. */
export function lips(values: Pose["values"]): { x: number; upper: number; lower: number }[] {
  const [width, opening, smile] = CLOSED.map((closed, i) =>
    Object.entries(SHAPES).reduce((sum, [name, shape]) => sum + clamp(values?.[name] ?? 0, 0, 1) * shape[i], closed)
  );
  return Array.from({ length: STEPS + 1 }, (_, step) => {
    const across = -Math.cos(Math.PI * step / STEPS), gap = Math.min(opening, 0.04) * Math.sin(Math.PI * step / STEPS);
    const middle = smile * (across * across - 0.4);
    return { x: clamp(width, 0.008, 0.038) * across, upper: middle + 0.3 * gap, lower: middle - 0.7 * gap };
  });
}

const INK = new THREE.MeshBasicMaterial({ color: 0x10141c, side: THREE.DoubleSide });

/** Lies on the mannequin's face, in metres from its head joint. */
export class Mouth {
  readonly #points = new THREE.BufferAttribute(new Float32Array(6 * (STEPS + 1)), 3);
  readonly mesh = new THREE.Mesh(new THREE.BufferGeometry().setAttribute("position", this.#points), INK);

  constructor() {
    const corners = Array.from({ length: STEPS }, (_, step) => [0, 1, 2, 2, 1, 3].map((corner) => 2 * step + corner));
    this.mesh.geometry.setIndex(corners.flat());
    this.mesh.name = "mouth";
    this.mesh.matrixAutoUpdate = false;
    this.shape(undefined);
  }

  shape(values: Pose["values"]): void {
    lips(values).forEach(({ x, upper, lower }, step) =>
      [upper, lower].forEach((y, lip) => {
        const depth = 0.029 + 0.075 * Math.sqrt(1 - (x / 0.068) ** 2);
        this.#points.setXYZ(2 * step + lip, x, y + 0.002, depth);
      })
    );
    this.#points.needsUpdate = true;
  }
}
