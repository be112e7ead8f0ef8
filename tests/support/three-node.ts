import { Matrix4, Object3D, Quaternion, Vector3 } from "three";

/**
 * An `Object3D` with only what its forward kinematics use. The real constructor takes 10 µs, which would be most of a
 * test that poses thousands of skeletons.
 */
export function threeNode() {
  return new BareNode();
}

function BareNode() {
  this.parent = this.pivot = null;
  this.children = [];
  this.position = new Vector3();
  this.quaternion = new Quaternion();
  this.scale = new Vector3(1, 1, 1);
  this.matrix = new Matrix4();
  this.matrixWorld = new Matrix4();
  this.isObject3D = this.matrixAutoUpdate = this.matrixWorldAutoUpdate = true;
}
BareNode.prototype = Object3D.prototype;
