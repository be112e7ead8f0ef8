// Nodes, against the formula in Autodesk's documentation of FbxNode, which is written out here in whole matrices.
import assert from "node:assert/strict";
import { Euler, Matrix4, Vector3 } from "three";
import { assertNear, assertSameCloud, converted } from "./support/played.ts";
import { FbxScene, Z_UP } from "./support/scene.ts";

const TRIANGLE = [[10, 0, 0], [0, 20, 0], [0, 0, 30]], ZERO = [0, 0, 0], ONE = [1, 1, 1];
/** FBX names the axes in the order that they act, and three.js in the reverse. */
const ORDERS = ["ZYX", "YZX", "XZY", "ZXY", "YXZ", "XYZ"];

const product = (...factors) => factors.reduce((a, b) => a.multiply(b), new Matrix4());
const inverse = (matrix) => matrix.clone().invert();
const move = (by = ZERO) => new Matrix4().makeTranslation(...by);
const scale = (by = ONE) => new Matrix4().makeScale(...by);
const turn = (degrees = ZERO, order = 0) =>
  new Matrix4().makeRotationFromEuler(new Euler(...degrees.map((part) => part * Math.PI / 180), ORDERS[order]));

/** The triangle on each node of a chain, in metres. */
function expectedVertices(chain) {
  let above = { world: new Matrix4(), rotation: new Matrix4(), own: new Matrix4() };
  return chain.flatMap((node) => {
    const own = scale(node["Lcl Scaling"]), [pivot, centre] = [move(node.RotationPivot), move(node.ScalingPivot)];
    const rotation = node.RotationActive === false ? turn(node["Lcl Rotation"]) : product(
      turn(node.PreRotation),
      turn(node["Lcl Rotation"], node.RotationOrder),
      inverse(turn(node.PostRotation)),
    );
    const local = product(
      product(move(node["Lcl Translation"]), move(node.RotationOffset), pivot, rotation, inverse(pivot)),
      product(move(node.ScalingOffset), centre, own, inverse(centre)),
    );
    const stretch = product(inverse(above.rotation), above.world.clone().setPosition(0, 0, 0));
    const inherited = [[rotation, stretch], [stretch, rotation], [rotation, stretch, inverse(above.own)]];
    const world = product(above.rotation, ...inherited[node.InheritType ?? 1], own).copyPosition(
      product(above.world, local),
    );
    above = { world, rotation: product(above.rotation, rotation), own };
    const geometric = product(
      move(node.GeometricTranslation),
      turn(node.GeometricRotation),
      scale(node.GeometricScaling),
    );
    return TRIANGLE.map((point) => new Vector3(...point).applyMatrix4(product(world, geometric)).divideScalar(100));
  });
}

let seed = 1;
const random = (size, middle = 0) => ZERO.map(() => middle + size * ((seed = seed * 16807 % 2147483647) / 2 ** 30 - 1));
const uniform = () => Array(3).fill(random(0.5, 1.3)[0]), uneven = () => random(0.6, 1.2);
const rotations = () => ({ PreRotation: random(90), PostRotation: random(90) });
const pivots = () =>
  Object.fromEntries(
    ["RotationPivot", "ScalingPivot", "RotationOffset", "ScalingOffset"].map((name) => [name, random(20)]),
  );

const CASES = {
  ...Object.fromEntries(
    ORDERS.map((_, order) => [`rotation order ${order}`, [() => ({ ...rotations(), RotationOrder: order })]]),
  ),
  "rotations that are not active": [() => ({ ...rotations(), RotationOrder: 3, RotationActive: false })],
  "pivots and offsets": [() => ({ ...rotations(), ...pivots() }), uneven],
  "geometric transforms": [
    () => ({ GeometricTranslation: random(20), GeometricRotation: random(90), GeometricScaling: uneven() }),
  ],
  "a uniform scale along the child's axes": [() => ({ InheritType: 0 }), uniform],
  "an uneven scale along the child's axes": [() => ({ InheritType: 0 }), uneven],
  "a uniform scale that is compensated": [() => ({ InheritType: 2 }), uniform],
  "an uneven scale that is compensated": [() => ({ InheritType: 2 }), uneven],
  "a mirror that is compensated": [() => ({ InheritType: 2 }), () => [-1, 1, 1]],
  "mixed ways to inherit a uniform scale": [(i) => ({ InheritType: [1, 0, 2, 0][i] }), uniform],
};

for (const [name, [settings, scaleOf = () => ONE]] of Object.entries(CASES)) {
  Deno.test(`FBX nodes keep ${name}, at rest and animated, within 0.01 mm`, async () => {
    const pose = () => ({ "Lcl Translation": random(30), "Lcl Rotation": random(80), "Lcl Scaling": scaleOf() });
    const chain = [0, 1, 2, 3].map((i) => ({ ...settings(i), ...pose() })), ends = chain.map(pose);
    // An uneven scale that is passed down along the axes may change only on the last two nodes.
    if (name.includes("uneven scale along")) {
      for (const i of [0, 1]) ends[i]["Lcl Scaling"] = chain[i]["Lcl Scaling"];
    }
    const scene = new FbxScene(), layer = scene.layer(scene.take("move", 1));
    chain.reduce((parent, values, i) => {
      const node = scene.node(`node${i}`, values, parent, "Mesh");
      scene.geometry(node, TRIANGLE, [[0, 1, 2]]);
      for (const [property, end] of Object.entries(ends[i])) {
        const keys = (axis) => [[0, values[property][axis]], [1, end[axis]]];
        scene.animate(layer, node, property, { X: keys(0), Y: keys(1), Z: keys(2) });
      }
      return node;
    }, 0n);
    const halfway = chain.map((values, i) => {
      const mix = ([property, end]) => [property, end.map((part, axis) => (part + values[property][axis]) / 2)];
      return { ...values, ...Object.fromEntries(Object.entries(ends[i]).map(mix)) };
    });
    for (const bytes of [scene.ascii(), scene.binary(), scene.binary({ version: 7500, deflates: false })]) {
      const model = await converted(bytes);
      assertSameCloud(model.vertices(), expectedVertices(chain), 0.01, "the rest pose");
      model.seek(0.5);
      assertSameCloud(model.vertices(), expectedVertices(halfway), 0.01, "the take");
    }
  });
}

Deno.test("an FBX node's origin is its rotation pivot, where the joint of a rigid part is", async () => {
  const scene = new FbxScene();
  scene.node("elbow", { RotationPivot: [40, 140, 0], "Lcl Rotation": [0, 50, 0] });
  assertNear((await converted(scene.ascii())).position("elbow"), [0.4, 1.4, 0], 0.001);
});

Deno.test("any FBX unit and axes become metres with +Y up, and faces keep their outsides", async () => {
  // Each with the file's coordinates for a point 1 m along glTF's X, 2 m up and 3 m forward.
  const spaces = [
    [{}, [100, 200, 300]],
    [{ ...Z_UP, UnitScaleFactor: 2.54 }, [100 / 2.54, -300 / 2.54, 200 / 2.54]],
    [{ UpAxis: 0, CoordAxis: 1, CoordAxisSign: -1, UnitScaleFactor: 100 }, [2, -1, 3]],
    [{ FrontAxisSign: -1, CoordAxisSign: -1, UnitScaleFactor: 0.1 }, [-1000, 2000, -3000]],
    [{ FrontAxisSign: -1 }, [100, 200, -300], "left-handed"],
  ];
  for (const [settings, point, isLeftHanded] of spaces) {
    const scene = new FbxScene(settings), turned = scene.node("turned", { "Lcl Rotation": [20, 30, 40] });
    const local = (point) => new Vector3(...point).applyMatrix4(inverse(turn([20, 30, 40]))).toArray();
    scene.node("point", { "Lcl Translation": local(point) }, turned);
    scene.geometry(scene.node("mesh", {}, turned, "Mesh"), [ZERO, local(point), local([5, 0, 0])], [[0, 1, 2]]);
    const model = await converted(scene.binary());
    assertNear(model.position("point"), [1, 2, 3], 0.001);
    assertNear(model.vertices()[1], [1, 2, 3], 0.001);
    assert.deepEqual(model.json.nodes.filter(({ scale }) => scale), []);
    assert.deepEqual([...model.node("mesh").geometry.index.array], isLeftHanded ? [2, 1, 0] : [0, 1, 2]);
  }
});
