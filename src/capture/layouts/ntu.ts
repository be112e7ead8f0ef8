// NTU RGB+D's .skeleton files.
import { JOINT_COUNT } from "../../kernels/body-layout.ts";
import { BODY_SLOTS, type SensedBody } from "../frame.ts";
import { JOINTS_WITHOUT_FINGERS } from "../joints.ts";
import { KINECT2 } from "../sensors/kinect.ts";
import { bodyBuilder } from "./body-builder.ts";
import { widthOf } from "./cells.ts";
import { type CountedFormat, isCount, type LineParser } from "./counted.ts";
import { jointColumnsAt } from "./table-plan.ts";

const BODY = { width: 10, id: 0, leftHandState: 3, rightHandState: 5 };
/** The quaternion is taken in the order written, like every unnamed one: the bones then show that w is first. */
const JOINT_FIELDS = ["x", "y", "z", "skip", "skip", "skip", "skip", "qx", "qy", "qz", "qw", "state"];
const JOINT_COLUMNS = jointColumnsAt(0, JOINT_FIELDS);

function* readBody(slot: number): LineParser<SensedBody | undefined> {
  const head = yield [`a body's ${BODY.width} values`, BODY.width], body = bodyBuilder({ sensor: KINECT2 });
  body.setHands(head.handState(BODY.leftHandState), head.handState(BODY.rightHandState));
  const counted = yield ["a joint count", 1], count = counted.number(0);
  if (count !== JOINT_COUNT && count !== JOINTS_WITHOUT_FINGERS) throw counted.refusal(0, "Give 25 joints, or 21");
  for (let joint = 0; joint < count; joint++) {
    body.setJoint(joint, yield [`a joint's ${JOINT_FIELDS.length} values`, JOINT_FIELDS.length], JOINT_COLUMNS);
  }
  return body.finish(head.id(BODY.id), slot);
}

export const NTU: CountedFormat = {
  layout: "ntu",

  findStart(rows) {
    const start = rows.findIndex(isCount), body = rows.findIndex((cells, i) => i > start && !isCount(cells));
    if (start < 0) return -1;
    if (body < 0) return rows.length > start + 1 && rows[start + 1][0] === "0" ? start : -1;
    return body > start + 1 && widthOf(rows[body]) === BODY.width && isCount(rows[body + 1]) ? start : -1;
  },

  *head() {
    return (yield ["the frame count", 1]).integer(0, Number.MAX_SAFE_INTEGER, "the number of frames");
  },

  *frame() {
    const count = (yield ["a body count", 1]).integer(0, BODY_SLOTS, `the number of bodies, up to ${BODY_SLOTS}`);
    const bodies: SensedBody[] = [];
    for (let slot = 0; slot < count; slot++) {
      const body = yield* readBody(slot);
      if (body) bodies.push(body);
    }
    return bodies;
  },
};
