// A simulated figure, written in the text layouts that users of the other sensors have.
import { Vector3 } from "three";
import { table } from "./layout-samples.ts";
import { AZURE_ORDER, azurePositions, camera, kinect1Positions, landmarks, MEDIAPIPE_ORDER, puppet } from "./puppet.ts";

export const POSES = Array.from({ length: 6 }, (_, i) => puppet({ x: 0.5, raise: 12 * i, squat: 5 * i, heading: 10 }));

const round = (value) => Number(value.toFixed(6));
const words = (name) => name.replace(/([a-z])([A-Z])/g, "$1_$2").toUpperCase();
const AZURE = AZURE_ORDER.map((name) => words(name).replace("HAND_TIP", "HANDTIP"));
const LANDMARKS = MEDIAPIPE_ORDER.map((name) => words(name.replace(/^(?!mouth)(.*)(Left|Right)/, "$2_$1")));
const limbs = (parts) => ["Left", "Right"].flatMap((side) => parts.split(" ").map((part) => part + side));
const KINECT1 = [
  "HipCenter",
  "Spine",
  "ShoulderCenter",
  "Head",
  ...limbs("Shoulder Elbow Wrist Hand"),
  ...limbs("Hip Knee Ankle Foot"),
];
/** The SDK's number for each joint of MSR Action3D, and for each of the Unity asset's. */
const ACTION_3D = [8, 4, 2, 1, 16, 12, 0, 9, 5, 10, 6, 11, 7, 17, 13, 18, 14, 19, 15, 3];
// deno-fmt-ignore
const K4B = [0, 1, 2, 3, 26, 4, 5, 6, 7, 8, 11, 12, 13, 14, 15, 18, 19, 20, 21, 22, 23, 24, 25, 27, 28, 29, 30, 31, 9, 10, 16, 17];

const rounded = (points) => points.map((point) => point.map(round));
export const azure = POSES.map((pose) => rounded(azurePositions(pose)));
export const kinect1 = POSES.map((pose) => rounded(kinect1Positions(pose)));
const lists = (points) => rounded(points.map(({ x, y, z }) => [x, y, z, 0.98]));
export const world = POSES.map((pose) => lists(landmarks(pose).world));
export const image = POSES.map((pose) => lists(landmarks(pose).image));

/** Image landmarks with a depth, which MediaPipe gives about three times too large. */
export const imageWithDepth = (aspect) =>
  POSES.map((pose) => {
    const view = camera({ aspect }), { world, image } = landmarks(pose, view);
    const width = 2 * aspect * Math.tan(view.fov * Math.PI / 360) * view.position.distanceTo(new Vector3(0, 1, 0));
    return lists(image.map((point, j) => ({ ...point, z: 3 * world[j].z / width })));
  });

const names = (joints, make) => joints.flatMap(make);
const wide = (header, frames, leading = () => [], delimiter = ",") =>
  table([...header ? [header] : [], ...frames.map((joints, i) => [...leading(i), ...joints.flat()])], delimiter);
const long = (header, frames, row) =>
  table([...header ? [header] : [], ...frames.flatMap((joints, i) => joints.map((joint, j) => row(joint, j, i)))]);
const each = (frames, change) => frames.map((joints, i) => joints.map((joint, j) => change(joint, j, i)));
const XYZ = [..."xyz"], XYZV = [...XYZ, "visibility"];

export const k4b = (frames, signs = [-1, -1, 1]) =>
  frames.map((joints, i) => {
    const values = K4B.flatMap((j) =>
      joints[j] ? [2, ...joints[j].map((mm) => (mm / 1000).toFixed(6)), 10.5, 359.25, 0] : [0]
    );
    return `${(i / 30).toFixed(3)}|${["k4b", 29123000110 + 333333 * i, 1, 32, ...signs, 1, 7, ...values].join(";")}\n`;
  }).join("");

/** Each has its layout, the JSON that holds the same, and its text. */
// deno-fmt-ignore
export const SENSOR_SAMPLES = {
  "Azure, PELVIS (x)": ["table", "azure", wide(
    ["timestamp", "body_idx", ...names(AZURE, (name) => [..."cxyz"].map((field) => `${name} (${field})`))],
    each(azure, (at) => [2, ...at]), (i) => [333500 + 33333 * i, 1], ";",
  )],
  "Azure, PELVIS.x in metres": ["table", "azure", wide(
    names(AZURE, (name) => XYZ.map((axis) => `${name.replace("NAVEL", "NAVAL")}.${axis}`)),
    each(azure, (at) => at.map((mm) => mm / 1000)),
  )],
  "Azure, numbered": ["table", "azure", wide(names(AZURE, (_, j) => XYZ.map((axis) => `joint_${j}_${axis}`)), azure)],
  "Azure, a joint on each row": ["table", "azure", long(
    ["frame", "body_id", "joint_name", "pos_x", "pos_y", "pos_z", "confidence_level"],
    azure, (at, j, i) => [i, 1, `K4ABT_JOINT_${AZURE[j]}`, ...at, "K4ABT_JOINT_CONFIDENCE_MEDIUM"],
  )],
  "Azure, pyKinectAzure's names": ["table", "azure", long(
    ["Frame Number", "Body ID", "Joint Name", "X", "Y", "Z"],
    azure, (at, j, i) => [i, 7, AZURE[j].toLowerCase().replace(/(.*)_(left|right)/, "$2 $1").replace("_", " - ").replace("right eye", "rigth eye"), ...at],
  )],
  "Azure, bare": ["bare-table", "azure", wide(undefined, each(azure, (at) => [...at, 2]), (i) => [33333 * i])],
  "Azure, bare with a numbered joint on each row": ["bare-table", "azure", long(undefined, azure, (at, j, i) => [i, j, ...at, 2])],
  "Azure, as NumPy saves it": ["bare-table", "azure", long(undefined, azure, (at, j, i) =>
    [i, j, ...at].map((value) => value.toExponential(9).replace(/e(.)/, "e$10"))
  )],
  "Azure, stacked": ["bare-table", "azure", table(azure.flat(), " ")],
  "Azure, the Unity asset": ["k4b", "azure", k4b(azure)],
  "Azure, the Unity asset with +Y up": ["k4b", "azure", k4b(each(azure, ([x, y, z]) => [-x, -y, z]), [1, 1, 1])],
  "Kinect v1, named": ["table", "kinect1", wide(names(KINECT1, (name) => [..."XYZ"].map((axis) => name + axis)), kinect1)],
  "Kinect v1, numbered from 1": ["table", "kinect1", wide(names(KINECT1, (_, j) => XYZ.map((axis) => axis + (j + 1))), kinect1)],
  "Kinect v1, as UTKinect": ["bare-table", "kinect1", wide(undefined, kinect1, (i) => [190 + i], "  ")],
  "Kinect v1, as MSRC-12": ["bare-table", "kinect1", wide(undefined, each(kinect1, (at) => [...at, 1]), (i) => [333333 * i], " ")],
  "Kinect v1, stacked": ["bare-table", "kinect1", table(kinect1.flat(), " ")],
  "Kinect v1, as MSR Action3D": ["bare-table", "kinect1", table(kinect1.flatMap((joints) => ACTION_3D.map((j) => [...joints[j], j % 3 / 2])), " ")],
  "Kinect v1, as MSR Daily Activity": ["msr", "kinect1", table([
    [kinect1.length, 20],
    ...kinect1.flatMap((joints) => [[40], ...joints.flatMap((at) => [[...at, 0], [0.5, 0.25, 20480, 0]])]),
  ], " ")],
  "Kinect v1, bare with a named joint on each row": ["bare-table", "kinect1", long(undefined, kinect1, (at, j) => [KINECT1[j], "Tracked", ...at])],
  "Kinect v1, the Unity asset": ["k2", "kinect1", kinect1.map((joints, i) =>
    `${(i / 30).toFixed(3)}|kb,${333333 * i},2,20,0,1,5,${joints.map((at) => [2, ...at])}\n`
  ).join("")],
  "MediaPipe, named": ["table", "world", wide(["frame", ...names(LANDMARKS, (name) => XYZV.map((field) => `${name}_${field}`))], world, (i) => [i])],
  "MediaPipe, x1 to v33 after a class": ["table", "world", wide(["class", ...names(LANDMARKS, (_, j) => [..."xyzv"].map((field) => field + (j + 1)))], world, () => ["squat"])],
  "MediaPipe, with a face after the pose": ["table", "world", wide(
    names(Array.from({ length: 120 }), (_, j) => [..."xyzv"].map((field) => field + (j + 1))),
    world.map((joints) => [...joints, ...Array(87).fill([0.5, 0.25, 0.125, 0])]),
  )],
  "MediaPipe, both sets": ["table", "both", wide(
    ["", "world_"].flatMap((set) => names(LANDMARKS, (_, j) => XYZV.map((field) => set ? `${set}landmark_${j}_${field}` : `${field}_pose_${j}`))),
    world.map((joints, i) => [...image[i], ...joints]),
  )],
  "MediaPipe, both sets with a landmark on each row": ["table", "both", long(
    ["frame", "landmark_id", ...XYZV, "world_x", "world_y", "world_z"],
    image, (at, j, i) => [i, j, ...at, ...world[i][j].slice(0, 3)],
  )],
  "MediaPipe, an id on each row": ["table", "world", long(["frame", "id", ...XYZV], world, (at, j, i) => [i, j.toFixed(1), ...at])],
  "MediaPipe, wx beside x": ["table", "both", wide(
    names(LANDMARKS, (name) => [...XYZV, "wx", "wy", "wz"].map((field) => `${name}_${field}`)),
    each(image, (at, j, i) => [...at, ...world[i][j].slice(0, 3)]),
  )],
  "MediaPipe, 2D and 3D": ["table", "both", wide(
    names(LANDMARKS, (_, j) => ["x_2d", "y_2d", "x_3d", "y_3d", "z_3d", "vis"].map((field) => `pose_${j}_${field}`)),
    each(image, ([u, v], j, i) => [u, v, ...world[i][j]]),
  )],
  "MediaPipe, a hand's rows before the pose's": ["table", "world", long(
    ["frame", "type", "landmark_index", ...XYZV],
    world.map((joints) => [...Array(21).fill([0.5, 0.25, 0.125, 0]), ...joints]),
    (at, j, i) => [i, ...j < 21 ? ["left_hand", j] : ["pose", j - 21], ...at],
  )],
  "MediaPipe, bare": ["bare-table", "world", wide(undefined, world, (i) => [`squat${i}.jpg`])],
  "MediaPipe, stacked": ["bare-table", "world", table(world.flat())],
};
