// kinect2's JSON frames, from bytes straight to body rows. It takes the plain form only, in any key order and spacing,
// and stops at the first frame that is anything else. Its twin is the general reader in src/capture, which words errors.
import * as B from "../src/kernels/body-layout";
import * as J from "../src/kernels/json-layout";
import { convertFour, NOTE_BYTES, noteWord, readNumber, readPlainPart, skipDigits } from "./json-numbers";
import { ALSE, byteAt, COLON, COMMA, digitAt, expect, jsonText, QUOTE, readKey } from "./json-tokens";
import { skipScalar, skipSpace, tokenKey, TRUE } from "./json-tokens";
import { address, secondPair, splat, write } from "./lanes";

export const decodedFrames = memory.data(4 * J.DECODED_FRAMES * J.FRAME_STRIDE, 16);
export const decodedLabels = memory.data(4 * J.DECODED_BODIES * J.LABEL_STRIDE, 16);
export const decodedBodies = memory.data(4 * J.DECODED_BODIES * B.BODY_STRIDE, 16);

const OPEN_OBJECT = 0x7b, CLOSE_OBJECT = 0x7d, OPEN_LIST = 0x5b, CLOSE_LIST = 0x5d;
/** The notes of one joint's numbers, by key, and of a floor's. */
const NOTES = memory.data(8 * NOTE_BYTES, 16), FLOOR_NOTES = memory.data(4 * NOTE_BYTES, 16);

let bodyCount = 0;
/** The start of the last member or item that was begun. If a frame is refused, the trouble is after this. */
let reached: usize = 0;

/** After a member or an item: steps over a comma, and returns 1 if there is none. Failure is still 0. */
function next(at: usize): usize {
  if (at == 0) return 0;
  reached = at = skipSpace(at);
  return byteAt(at) == COMMA ? skipSpace(at + 1) : 1;
}

/** After `next` has found no comma. */
function close(at: usize, mark: i32): usize {
  return at == 1 && byteAt(reached) == mark ? reached + 1 : 0;
}

function storeWord(base: usize, word: i32, value: usize): void {
  store<u32>(address(base, word), u32(value));
}

function noteOf(key: i32): usize {
  return NOTES + usize(key * NOTE_BYTES);
}

function areSure(values: v128): bool {
  return i32x4.all_true(f32x4.eq(values, values));
}

/** As the general reader has it: of unit length, or zero if it is too short to have a direction. */
function normalized(q: v128): v128 {
  const xy = f64x2.promote_low_f32x4(q), zw = f64x2.promote_low_f32x4(secondPair(q));
  const x = f64x2.extract_lane(xy, 0), y = f64x2.extract_lane(xy, 1);
  const z = f64x2.extract_lane(zw, 0), w = f64x2.extract_lane(zw, 1), square = x * x + y * y + z * z + w * w;
  if (abs(square - 1) < 9e-7) return q;
  const size = sqrt(square), k = abs(size - 1) < 5e-7 ? 1.0 : 1 / size;
  return size > 1e-3 ? f32x4(f32(x * k), f32(y * k), f32(z * k), f32(w * k)) : splat(0);
}

/** Writes the joint as the general reader does, or refuses one so near the origin that rounding might decide. */
function writeJoint(row: usize, joint: i32, hasOrientation: bool): bool {
  const noted = convertFour(noteOf(J.KEY_CAMERA)), state = load<u32>(noteOf(J.KEY_TRACKING_STATE), 4);
  const sizes = v128.and(noted, i32x4(0x7fffffff, 0x7fffffff, 0x7fffffff, 0));
  let position = splat(0), orientation = splat(0);
  if (state != 0 && v128.any_true(sizes)) {
    if (!v128.any_true(f32x4.gt(sizes, splat(1e-5)))) return false;
    position = f32x4.replace_lane(noted, 3, f32(state == 2 ? B.TRACKED : B.INFERRED));
    if (hasOrientation) orientation = convertFour(noteOf(J.KEY_ORIENTATION));
    if (!areSure(f32x4.add(position, orientation))) return false;
    orientation = normalized(orientation);
  }
  write(row, B.BODY_POSITIONS + 4 * joint, position);
  write(row, B.BODY_ORIENTATIONS + 4 * joint, orientation);
  return true;
}

/** A member of the last joint that was read key by key. */
@unmanaged
// deno-lint-ignore no-unused-vars -- only a class gives memory a layout, though none is ever constructed
class Member {
  /** From its key to its value. */
  text: v128;
  /** In one word, which is one load: a bit for each byte that `text` does not use, then its length, then the key. */
  facts: i32;
}

const LENGTH_BIT = 16, KEY_BIT = 24;
const MAX_MEMBERS = 16, MEMBER_BYTES = 32;
const MEMBERS = memory.data(MEMBER_BYTES * MAX_MEMBERS, 16);
/** Where the members end, or 0 if they could not all be kept; and whether they have an orientation. */
let membersEnd: usize = 0, membersHaveOrientation = false;

/** A bit for each key whose value is a float that is kept. */
const NOTED_KEYS = 7 << J.KEY_CAMERA | 15 << J.KEY_ORIENTATION;

/** The value of a joint's member, into NOTES. */
function readMember(at: usize, key: i32, joint: i32): usize {
  if (NOTED_KEYS >> key & 1) return readNumber(at, noteOf(key));
  if (key > J.KEY_JOINT_TYPE) return key < J.KEY_BODY_INDEX ? readNumber(at, 0) : 0;
  if (key == J.KEY_TRACKING_STATE) {
    noteWord(noteOf(J.KEY_TRACKING_STATE), digitAt(at));
    return digitAt(at) > 2 ? 0 : at + 1;
  }
  if (joint >= 10 && digitAt(at++) != u32(joint / 10)) return 0;
  return digitAt(at) == u32(joint % 10) ? at + 1 : 0;
}

function readJoint(at: usize, row: usize, joint: i32): usize {
  let seen = 0, count = 0, fits = true;
  membersEnd = 0;
  noteWord(noteOf(J.KEY_TRACKING_STATE), 2);
  for (at = expect(at, OPEN_OBJECT); at > 1; at = next(readMember(at, tokenKey, joint))) {
    const start = at, member = changetype<Member>(MEMBERS + MEMBER_BYTES * (count++ % MAX_MEMBERS));
    at = readKey(at);
    seen |= 1 << tokenKey;
    member.text = v128.load(start);
    const length = i32(at - start);
    member.facts = -1 << length & 0xffff | length << LENGTH_BIT | tokenKey << KEY_BIT;
    fits = fits && u32(length) <= 16 && count <= MAX_MEMBERS;
  }
  const placed = (seen & 7 << J.KEY_CAMERA) == 7 << J.KEY_CAMERA;
  membersHaveOrientation = (seen & 15 << J.KEY_ORIENTATION) == 15 << J.KEY_ORIENTATION;
  at = placed && writeJoint(row, joint, membersHaveOrientation) ? close(at, CLOSE_OBJECT) : 0;
  if (at != 0 && fits) membersEnd = MEMBERS + MEMBER_BYTES * count;
  return at;
}

/** A joint that differs from the last in its values alone, as nearly all do. It leaves any other to `readJoint`. */
function readJointAsBefore(at: usize, row: usize, joint: i32): usize {
  const end = membersEnd;
  if (end == 0 || byteAt(at) != OPEN_OBJECT) return 0;
  for (let entry = MEMBERS;;) {
    const member = changetype<Member>(entry), facts = member.facts, key = facts >> KEY_BIT;
    if (u16(i8x16.bitmask(i8x16.eq(v128.load(at, 1), member.text)) | facts) != 0xffff) return 0;
    const value = at + 1 + u8(facts >> LENGTH_BIT);
    // A number that goes on after its plain part is not followed by the comma or brace that comes next.
    at = 0;
    if (NOTED_KEYS >> key & 1) at = readPlainPart(value, noteOf(key));
    else if (key > J.KEY_JOINT_TYPE) at = readPlainPart(value, 0);
    if (at == 0) at = readMember(value, key, joint);
    if ((entry += MEMBER_BYTES) == end) break;
    if (byteAt(at) != COMMA) return 0;
  }
  return byteAt(at) == CLOSE_OBJECT && writeJoint(row, joint, membersHaveOrientation) ? at + 1 : 0;
}

function readJoints(at: usize, row: usize): usize {
  let joint = 0;
  for (at = expect(at, OPEN_LIST); at > 1 && joint < B.JOINT_COUNT; joint++) {
    const end = readJointAsBefore(at, row, joint);
    at = next(end != 0 ? end : readJoint(at, row, joint));
  }
  return joint == B.JOINT_COUNT ? close(at, CLOSE_LIST) : 0;
}

function readBody(at: usize, index: i32): usize {
  const row = address(decodedBodies, bodyCount * B.BODY_STRIDE),
    label = address(decodedLabels, bodyCount * J.LABEL_STRIDE);
  let seen = 0, tracked = false;
  write(row, B.BODY_HANDS, splat(0));
  storeWord(label, J.LABEL_SLOT, index);
  for (at = expect(at, OPEN_OBJECT); at > 1; at = next(at)) {
    at = readKey(at);
    const key = tokenKey;
    seen |= 1 << key;
    if (key == J.KEY_JOINTS) at = readJoints(at, row);
    else if (key == J.KEY_TRACKED) {
      tracked = load<u32>(at) == TRUE;
      at = tracked ? at + 4 : byteAt(at) == 0x66 && load<u32>(at + 1) == ALSE ? at + 5 : 0;
    } else if (key == J.KEY_TRACKING_ID) {
      const end = skipDigits(at + 1);
      if (byteAt(at) != QUOTE || digitAt(at + 1) - 1 > 8 || byteAt(end) != QUOTE || end - at > 32) return 0;
      storeWord(label, J.LABEL_ID_START, at + 1 - jsonText);
      storeWord(label, J.LABEL_ID_END, end - jsonText);
      at = end + 1;
    } else if (key == J.KEY_BODY_INDEX && digitAt(at) <= 9) storeWord(label, J.LABEL_SLOT, digitAt(at++));
    else if (u32(key - J.KEY_HAND_STATE) < 2 && digitAt(at) <= 4) {
      store<f32>(address(row, B.BODY_HANDS + key - J.KEY_HAND_STATE), f32(digitAt(at++)));
    } else return 0;
  }
  const needed = 1 << J.KEY_TRACKED | (tracked ? 1 << J.KEY_JOINTS | 1 << J.KEY_TRACKING_ID : 0);
  bodyCount += i32(tracked);
  return (seen & needed) == needed ? close(at, CLOSE_OBJECT) : 0;
}

function readBodies(at: usize): usize {
  at = expect(at, OPEN_LIST);
  if (byteAt(at) == CLOSE_LIST) return at + 1;
  for (let index = 0; at > 1 && index < J.FRAME_BODIES; index++) at = next(readBody(at, index));
  return close(at, CLOSE_LIST);
}

function readFloor(at: usize, frame: usize): usize {
  let seen = 0;
  for (at = expect(at, OPEN_OBJECT); at > 1; at = next(at)) {
    at = readKey(at);
    const axis = tokenKey - J.KEY_PLANE;
    if (u32(axis) > 3) return 0;
    at = readNumber(at, FLOOR_NOTES + usize(axis * NOTE_BYTES));
    seen |= 1 << axis;
  }
  const plane = convertFour(FLOOR_NOTES);
  write(frame, J.FRAME_FLOOR, plane);
  return seen == 15 && areSure(plane) ? close(at, CLOSE_OBJECT) : 0;
}

function readFrame(at: usize, frame: usize): usize {
  const bodiesBefore = bodyCount;
  let hasBodies = false, hasFloor = false, extras = 0;
  for (at = expect(at, OPEN_OBJECT); at > 1; at = next(at)) {
    const start = at;
    at = readKey(at);
    if (tokenKey == J.KEY_BODIES && !hasBodies) at = readBodies(at), hasBodies = true;
    else if (tokenKey == J.KEY_FLOOR) at = readFloor(at, frame), hasFloor = true;
    else if (tokenKey == J.KEY_COUNT && extras < J.MAX_EXTRAS) {
      at = skipScalar(expect(skipSpace(skipScalar(start)), COLON));
      storeWord(frame, J.FRAME_EXTRAS + 2 * extras, start - jsonText);
      storeWord(frame, J.FRAME_EXTRAS + 2 * extras++ + 1, at - jsonText);
    } else return 0;
  }
  at = hasBodies ? close(at, CLOSE_OBJECT) : 0;
  storeWord(frame, J.FRAME_END, at - jsonText);
  storeWord(frame, J.FRAME_BODY_COUNT, bodyCount - bodiesBefore);
  storeWord(frame, J.FRAME_EXTRA_COUNT, extras);
  storeWord(frame, J.FRAME_HAS_FLOOR, usize(hasFloor));
  return at;
}

/** Decodes the text's frames, with commas between them if they are `inList`. Returns how many. */
export function decodeFrames(inList: bool): i32 {
  let at = jsonText, count = 0;
  for (bodyCount = 0; count < J.DECODED_FRAMES && bodyCount + J.FRAME_BODIES <= J.DECODED_BODIES; count++) {
    reached = at;
    at = readFrame(at, address(decodedFrames, count * J.FRAME_STRIDE));
    if (at == 0) break;
    at = inList ? expect(skipSpace(at), COMMA) : skipSpace(at);
    if (at == 0) return count + 1;
  }
  return count;
}

/** Where the frame that was refused was last understood, in bytes. */
export function decodedUpTo(): i32 {
  return i32(reached - jsonText);
}
