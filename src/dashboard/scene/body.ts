import type * as THREE from "three";

/** Something to look at that has a rig's skeleton inside it. */
export interface Body {
  /** In the rig file's own space and units. */
  readonly root: THREE.Object3D;
  /** The object for each entry of the skeleton. */
  readonly nodes: readonly THREE.Object3D[];
  /** The height of the top of its mesh at rest, in the file's units, where that is more than a guess. */
  readonly top?: number;
  /** Moves what follows the pose, such as hair. */
  settle?(seconds: number): void;
  dispose(): void;
}
