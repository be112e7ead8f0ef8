// Simulated frames, written in each layout that people have.
import { JOINT_NAMES } from "../../src/capture/joints.ts";

const json = JSON.stringify;
const NAMES = JOINT_NAMES.map((name) => name[0].toUpperCase() + name.slice(1));
const STATES = ["NotTracked", "Inferred", "Tracked"], HANDS = ["Unknown", "NotTracked", "Open", "Closed", "Lasso"];

const xyz = (joint) => [joint.cameraX, joint.cameraY, joint.cameraZ];
const xyzw = (joint) => [joint.orientationX, joint.orientationY, joint.orientationZ, joint.orientationW];
const wxyz = (joint) => [joint.orientationW, ...xyzw(joint).slice(0, 3)];
const named = (keys, values) => Object.fromEntries([...keys].map((key, i) => [key, values[i]]));
const tracked = (frame) => frame.bodies.filter((body) => body.tracked);
const keyed = (body, key, value) => Object.fromEntries(body.joints.map((joint, i) => [key(i), value(joint, i)]));
const ticks = (time) => 51390749793 + Math.round(time * 1e7);
export const clock = (time) => new Date(Date.UTC(2024, 4, 1, 10, 0, 40) + Math.round(1000 * time)).toISOString();
export const table = (rows, delimiter = ",") => rows.map((row) => `${row.join(delimiter)}\n`).join("");
export const columnNames = (fields, mark = "_") => NAMES.flatMap((name) => fields.map((field) => name + mark + field));
const perBody = (frames, make) => frames.flatMap((frame, i) => tracked(frame).map((body) => make(body, frame.time, i)));
const bareIds = (text) => text.replace(/"(\d{17})"/g, "$1");

function csharp(frames, joints) {
  return bareIds(json(frames.map(({ time, bodies }) => ({
    RelativeTime: `${clock(time).slice(11, 23)}0000`,
    Bodies: bodies.map((body) => ({
      IsTracked: body.tracked,
      TrackingId: body.trackingId ?? 0,
      HandLeftState: HANDS[body.leftHandState ?? 0],
      HandRightState: body.rightHandState ?? 0,
      ...body.tracked ? joints(body) : { Joints: {} },
    })),
  }))));
}
const sdkJoint = (joint, i) => ({
  JointType: i,
  Position: named("XYZ", xyz(joint)),
  TrackingState: joint.trackingState,
});
const sdkOrientation = (joint, i) => ({ JointType: NAMES[i], Orientation: named("XYZW", xyzw(joint)) });

/** As Json.NET writes the SDK's array: the empty slots have every joint too, as zeros. */
export const bodyArray = ({ bodies }) =>
  bareIds(json(bodies.map((body) => {
    const joints = body.joints ?? NAMES.map(() => ({ cameraX: 0, cameraY: 0, cameraZ: 0, trackingState: 0 }));
    return {
      HandLeftState: body.leftHandState ?? 0,
      HandRightState: body.rightHandState ?? 0,
      IsTracked: body.tracked,
      Joints: keyed({ joints }, (i) => NAMES[i], sdkJoint),
      JointOrientations: keyed({ joints }, (i) => NAMES[i], sdkOrientation),
      TrackingId: body.trackingId ?? 0,
    };
  })));

function k2(frames, joint) {
  return frames.map(({ time, bodies }) => {
    const slots = bodies.flatMap((body) => body.tracked ? [1, body.trackingId, ...body.joints.flatMap(joint)] : [0]);
    return `${time.toFixed(3)}|kb,${ticks(time)},6,25,${slots}\n`;
  }).join("");
}

/**
 * Each has the layout that it should be recognised as, what it holds beside positions (q for quaternions, s for states,
 * h for hand states, t for times, i for ids, 2 for a second person), and its writer.
 */
export const SAMPLES = {
  "kinect2 in millimetres": [
    "kinect2",
    "qshti2",
    (frames) => json(frames, (key, value) => key.startsWith("camera") ? 1000 * value : value),
  ],
  "kinect2 with upper-case keys and quoted numbers": [
    "json",
    "qshti2",
    (frames) => json(frames).replace(/"\w+":/g, (key) => key.toUpperCase()).replace(/:(-?\d[\d.e-]*)/g, ':"$1"'),
  ],
  "Kinectron bodies": [
    "kinectron",
    "qshti2",
    (frames) => json(perBody(frames, (body, time) => ({ ...body, record_timestamp: 1000 * time }))),
  ],
  "JSON keyed by name, with bare ids and hand words": [
    "json",
    "shti2",
    (frames) =>
      bareIds(json({
        frames: frames.map((frame) => ({
          time: 1000 * frame.time,
          bodies: tracked(frame).map((body) => ({
            id: body.trackingId,
            leftHandState: HANDS[body.leftHandState].toLowerCase(),
            rightHandState: HANDS[body.rightHandState],
            joints: keyed(
              body,
              (i) => NAMES[i].replace(/(?<=.)[A-Z]/g, "_$&").toUpperCase(),
              (joint) => ({ ...named("xyz", xyz(joint)), state: STATES[joint.trackingState] }),
            ),
          })),
        })),
      })),
  ],
  "JSON keyed by index, with w first in a list": [
    "json",
    "q",
    (frames) =>
      json(
        perBody(
          frames,
          (body) => ({ joints: keyed(body, String, (joint) => ({ position: xyz(joint), rotation: wxyz(joint) })) }),
        ),
      ),
  ],
  "JSON frames that are only named joints": [
    "json",
    "t2",
    (frames) =>
      json(perBody(frames, (body, time) => ({
        timestamp: clock(time),
        ...keyed(body, (i) => NAMES[i], (joint) => named("xyz", xyz(joint))),
      }))),
  ],
  "JSON frames that are only lists of points": [
    "json",
    "",
    (frames) => json({ data: perBody(frames, (body) => body.joints.map(xyz)) }),
  ],
  "JSON Lines of joint lists": [
    "json",
    "",
    (frames) => perBody(frames, (body) => json(body.joints.map((joint) => named("xyz", xyz(joint))))).join("\n"),
  ],
  "JSON frames that are lists of bodies": ["kinect2", "qshi2", (frames) => json(frames.map((frame) => frame.bodies))],
  "C# with a list of joints": [
    "csharp",
    "qshti2",
    (frames) =>
      csharp(
        frames,
        (body) => ({
          Joints: body.joints.map((joint, i) => ({ ...sdkJoint(joint, i), ...sdkOrientation(joint, i) })).reverse(),
        }),
      ),
  ],
  "C# with dictionaries": [
    "csharp",
    "qshti2",
    (frames) =>
      csharp(frames, (body) => ({
        Joints: keyed(body, (i) => NAMES[i], sdkJoint),
        JointOrientations: keyed(body, (i) => NAMES[i], sdkOrientation),
      })),
  ],
  "C# with keys and values": ["csharp", "qshti2", (frames) =>
    csharp(frames, (body) => ({
      JointOrientations: body.joints.map((joint, Key) => ({ Key, Value: named("XYZW", xyzw(joint)) })),
      Joints: body.joints.map((joint, Key) => ({ Key, Value: sdkJoint(joint, Key) })),
    }))],
  "a table with SpineBase_x": [
    "table",
    "t",
    (frames) =>
      table([
        ["time", ...columnNames([..."xyz"])],
        ...perBody(frames, (body, time) => [time, ...body.joints.flatMap(xyz)]),
      ]),
  ],
  "a table with SpineBase.X and all else": ["table", "qshti2", (frames) =>
    table([
      [
        "Timestamp",
        "BodyID",
        "HandLeftState",
        "HandRightState",
        ...columnNames(["X", "Y", "Z", "TrackingState", "QW", "QX", "QY", "QZ"], "."),
      ],
      ...perBody(frames, (body, time) => [
        `0 days ${clock(time).slice(11, 23)}`,
        body.trackingId,
        HANDS[body.leftHandState],
        body.rightHandState,
        ...body.joints.flatMap((joint) => [...xyz(joint), STATES[joint.trackingState], ...wxyz(joint)]),
      ]),
    ])],
  "a table with a title, semicolons and decimal commas": [
    "table",
    "t",
    (frames) =>
      "Session 3, left side\r\n\r\n" +
      table([
        ["Time (ms)", ...columnNames(["x (cm)", "y (cm)", "z (cm)"], " ")],
        ...perBody(frames, (body, time) => [
          1000 * time,
          ...body.joints.flatMap(xyz).map((value) => 100 * value),
        ]),
      ], ";").replaceAll(".", ","),
  ],
  "a table with a header on two rows": [
    "table",
    "",
    (frames) =>
      table([
        NAMES.flatMap((name) => [name, "", ""]),
        NAMES.flatMap(() => [..."xyz"]),
        ...perBody(frames, (body) => body.joints.flatMap(xyz)),
      ], "\t"),
  ],
  "a table with joints numbered from 1": [
    "table",
    "",
    (frames) =>
      table([
        NAMES.flatMap((_, i) => [..."xyz"].map((axis) => `${axis}${i + 1}`)),
        ...perBody(frames, (body) => body.joints.flatMap(xyz)),
      ]),
  ],
  "a table with a joint on each row": [
    "table",
    "si2",
    (frames) =>
      table([
        ["frame", "id", "joint", "x", "y", "z", "state"],
        ...perBody(
          frames,
          (body, _, frame) =>
            body.joints.map((joint, i) => [frame, body.trackingId, NAMES[i], ...xyz(joint), joint.trackingState]),
        ).flat(),
      ]),
  ],
  "bare x y z": ["bare-table", "", (frames) => table(perBody(frames, (body) => body.joints.flatMap(xyz)), "  ")],
  "bare x y z, a joint on each line": [
    "bare-table",
    "",
    (frames) => table(perBody(frames, (body) => body.joints.map(xyz)).flat(), " "),
  ],
  "bare x y z with a trailing time": [
    "bare-table",
    "t",
    (frames) => table(perBody(frames, (body, time) => [...body.joints.flatMap(xyz), time])),
  ],
  "bare ticks and x y z state, with a trailing comma": [
    "bare-table",
    "st",
    (frames) =>
      table(
        perBody(
          frames,
          (body, time) => [ticks(time), ...body.joints.flatMap((joint) => [...xyz(joint), joint.trackingState]), "\n"],
        ),
      ),
  ],
  "bare count, time, id and x y z qw qx qy qz": [
    "bare-table",
    "qti2",
    (frames) =>
      table(
        perBody(
          frames,
          (
            body,
            time,
            i,
          ) => [i, clock(time), body.trackingId, ...body.joints.flatMap((joint) => [...xyz(joint), ...wxyz(joint)])],
        ),
      ),
  ],
  "bare x y z qx qy qz qw in millimetres": [
    "bare-table",
    "q",
    (frames) =>
      table(
        perBody(
          frames,
          (body) => body.joints.flatMap((joint) => [...xyz(joint).map((value) => 1000 * value), ...xyzw(joint)]),
        ),
        "\t",
      ),
  ],
  "named tuples after a version line": [
    "bare-table",
    "st",
    (frames) =>
      "Version0.1\n" + table(perBody(frames, (body, time, i) => [
        51615 + i,
        3,
        Math.round(1000 * time),
        ...body.joints.map((joint, j) => `(${[NAMES[j], STATES[joint.trackingState], ...xyz(joint), 277.9, 209.2]})`),
      ])),
  ],
  "quoted tuples of x, y, z": [
    "bare-table",
    "",
    (frames) => table(perBody(frames, (body) => body.joints.map((joint) => `"(${xyz(joint).join(", ")})"`)), ";"),
  ],
  "a table with lhandstate": ["table", "sh", (frames) =>
    table([
      [...columnNames(["x", "y", "z", "state"], "").map((name) => name.toLowerCase()), "lhandstate", "rhandstate"],
      ...perBody(frames, (body) => [
        ...body.joints.flatMap((joint) => [...xyz(joint), joint.trackingState]),
        body.leftHandState,
        body.rightHandState,
      ]),
    ])],
  "C# with a Body[] on each line": [
    "csharp",
    "qshi2",
    (frames) => frames.map((frame) => `${bodyArray(frame)}\n`).join(""),
  ],
  "NTU .skeleton": [
    "ntu",
    "qshi2",
    (frames) =>
      table([
        [frames.length],
        ...frames.flatMap((frame) => [
          [tracked(frame).length],
          ...tracked(frame).flatMap((body) => [
            [body.trackingId, 0, 1, body.leftHandState, 1, body.rightHandState, 0, 0.02, -0.1, 2],
            [25],
            ...body.joints.map((
              joint,
            ) => [...xyz(joint), 250.5, 190.25, 1010.5, 520.75, ...wxyz(joint), joint.trackingState]),
          ]),
        ]),
      ], " "),
  ],
  "K2 asset text": [
    "k2",
    "sti2",
    (frames) => k2(frames, (joint) => joint.trackingState ? [joint.trackingState, ...xyz(joint)] : [0]),
  ],
  "K2 asset text with zeros for lost joints": [
    "k2",
    "sti2",
    (frames) => k2(frames, (joint) => [joint.trackingState, ...xyz(joint)]),
  ],
};

/** Simulated frames as kinect2 would give them, less whatever a layout that `holds` only some things cannot hold. */
export function reduced(frames, holds) {
  const unless = (letter, keys) => holds.includes(letter) ? [] : keys;
  const dropped = new Set([
    "floorClipPlane",
    ...unless("q", ["orientationX", "orientationY", "orientationZ", "orientationW"]),
    ...unless("s", ["trackingState"]),
    ...unless("h", ["leftHandState", "rightHandState"]),
    ...unless("t", ["time"]),
    ...unless("i", ["trackingId"]),
  ]);
  return JSON.parse(json(frames, (key, value) => dropped.has(key) ? undefined : value));
}
