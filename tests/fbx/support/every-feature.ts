import { Matrix4 } from "three";
import { RED_PNG } from "./mixamo.ts";
import { AUTO, CUBIC, doubles, FbxScene, integers, layerElement, TCB, USER, WEIGHTED, Z_UP } from "./scene.ts";

/** A small file with one of everything that is read. */
export function everyFeature() {
  const scene = new FbxScene(Z_UP), world = new Matrix4();
  const root = scene.node("root", { "Lcl Scaling": [1, 2, 3], RotationPivot: [1, 2, 3] }, 0n, "LimbNode");
  const tip = scene.node("tip", { InheritType: 2, PreRotation: [9, 8, 7], RotationOrder: 4 }, root, "LimbNode");
  const node = scene.node("mesh", { GeometricScaling: [2, 2, 2] }, 0n, "Mesh");
  const geometry = scene.geometry(node, [[0, 0, 0], [2, 1, 0], [4, 0, 0], [2, 4, 0]], [[0, 1, 2, 3], [0, 1, 2]], [
    layerElement("Normal", "ByPolygon", [doubles("Normals", [0, 0, 1, 0, 1, 0])]),
    layerElement("UV", "ByVertice", [doubles("UV", [0, 0, 1, 1]), integers("UVIndex", [0, 1, 0, 1])]),
    layerElement("Color", "AllSame", [doubles("Colors", [1, 0, 0, 1])]),
    layerElement("Material", "ByPolygon", [integers("Materials", [0, 1])]),
  ]);
  scene.skin(
    geometry,
    [root, tip].map((bone) => ({
      bone,
      points: [0, 1, 2],
      weights: [1, 0.5, 0.25],
      boneWorld: world,
      meshToBone: world,
    })),
  );
  scene.bindPose([[root, world], [tip, world]]);
  scene.material(node, "plain", { DiffuseColor: [1, 0, 0], Opacity: 0.5, Shininess: 20 });
  scene.texture(scene.material(node, "painted"), "DiffuseColor", "a.png", RED_PNG, { Scaling: [2, 2, 1] });

  const take = scene.take("take", 0.3), [base, top] = [scene.layer(take), scene.layer(take, { Weight: 50 })];
  const keys = [[0, 1, CUBIC | USER | WEIGHTED, 5, 5], [0.1, 2, CUBIC | AUTO], [0.2, 3, CUBIC | TCB, 0, 0, 0], [
    0.3,
    2,
  ]];
  scene.animate(base, root, "Lcl Scaling", { X: keys, Y: 2 });
  scene.animate(top, tip, "Lcl Rotation", { Z: keys });
  scene.animate(base, scene.blendShape(geometry, "smile", [1], [[0, 0, 1]]), "DeformPercent", { DeformPercent: keys });
  return scene;
}
