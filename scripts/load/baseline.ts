// The service that anyone would write: Hono, `c.req.json()`, zod, and three.js's retargeter onto 22 bones. It does not
// level, filter, plant feet or bend fingers, and it checks only the fields that it uses.
import { Hono } from "hono";
import { Bone, Quaternion, Skeleton, SkinnedMesh } from "three";
import { retarget } from "three/addons/utils/SkeletonUtils.js";
import { z } from "zod";
import { fingerless } from "../../src/bench/workload.ts";
import { JOINT_NAMES, JOINT_PARENTS, type JointName } from "../../src/capture/joints.ts";
import { planFor } from "../../src/rig/plan.ts";

const number = z.number();
const jointSchema = z.object({
  cameraX: number,
  cameraY: number,
  cameraZ: number,
  orientationX: number,
  orientationY: number,
  orientationZ: number,
  orientationW: number,
});
const bodySchema = z.discriminatedUnion("tracked", [
  z.object({ tracked: z.literal(false) }),
  z.object({ tracked: z.literal(true), trackingId: z.string(), joints: z.array(jointSchema).length(25) }),
]);
const framesSchema = z.array(z.object({ time: number, bodies: z.array(bodySchema) }));

/** The sensor's quaternion at a joint is that of the bone that ends there. */
const TRUNK = { hips: "spineBase", spine: "spineMid", chest: "spineShoulder", upperChest: "spineShoulder" } as const;
// deno-fmt-ignore
const LIMBS = {
  Shoulder: "shoulder", UpperArm: "elbow", LowerArm: "wrist", Hand: "hand",
  UpperLeg: "knee", LowerLeg: "ankle", Foot: "foot", Toes: "foot",
};
const names: Record<string, JointName> = { ...TRUNK, neck: "neck", head: "head" };
for (const [bone, joint] of Object.entries(LIMBS)) {
  for (const side of ["Left", "Right"]) names[side.toLowerCase() + bone] = joint + side as JointName;
}

function figureOf(bones: Bone[], parents: readonly number[]): SkinnedMesh {
  const figure = new SkinnedMesh();
  bones.forEach((bone, i) => (bones[parents[i]] ?? figure).add(bone));
  figure.updateMatrixWorld(true);
  figure.bind(new Skeleton(bones));
  return figure;
}

const { skeleton, animated } = planFor(fingerless("mannequin"), "gltf");
const targetBones = skeleton.map(({ name, humanoid, translation, rotation }) => {
  const bone = Object.assign(new Bone(), { name: humanoid ?? name });
  bone.position.fromArray(translation);
  bone.quaternion.fromArray(rotation);
  return bone;
});
const sourceBones = JOINT_NAMES.map((name) => Object.assign(new Bone(), { name }));
const target = figureOf(targetBones, skeleton.map(({ parent }) => parent)),
  source = figureOf(sourceBones, JOINT_PARENTS);
const posed = animated.map((i) => targetBones[i]), world = JOINT_NAMES.map(() => new Quaternion());
const options = { hip: "spineBase", names };

function poseOf(id: string, joints: z.output<typeof jointSchema>[]): object {
  joints.forEach((joint, i) =>
    world[i].set(joint.orientationX, joint.orientationY, joint.orientationZ, joint.orientationW)
  );
  sourceBones.forEach(({ quaternion }, i) => {
    if (i === 0) quaternion.copy(world[0]);
    else if (world[i].lengthSq() === 0) quaternion.identity();
    else quaternion.copy(world[JOINT_PARENTS[i]]).invert().multiply(world[i]);
  });
  sourceBones[0].position.set(joints[0].cameraX, joints[0].cameraY, joints[0].cameraZ);
  source.updateMatrixWorld(true);
  retarget(target, source, options);
  const rotations: number[] = [];
  posed.forEach(({ quaternion }, i) => quaternion.toArray(rotations, 4 * i));
  return { id, hips: posed[0].position.toArray(), rotations };
}

const app = new Hono().post("/v1/retarget", async (c) => {
  const frames = framesSchema.parse(await c.req.json()).map(({ time, bodies }) => {
    return { time, poses: bodies.filter((body) => body.tracked).map((body) => poseOf(body.trackingId, body.joints)) };
  });
  return c.json({ frames });
});

const onListen = ({ port }: Deno.NetAddr): void => console.error(`listening on http://127.0.0.1:${port} now`);
Deno.serve({ hostname: "127.0.0.1", port: 0, onListen }, app.fetch);
