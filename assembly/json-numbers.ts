// JSON's numbers, as the float32s that `Math.fround(JSON.parse(…))` gives. Addresses go in and out as in json-tokens.ts.
// Nearly all numbers are plain: a digit, a point and decimals. Those are only noted as they go by, and converted four at
// a time afterwards. In the rare case that float64 is too coarse to say how one rounds, the general reader takes over.
import { byteAt, digitAt, DOT, jsonText, MINUS, PLUS, ZERO } from "./json-tokens";
import { secondPair, zipHigh, zipLow } from "./lanes";

const LETTER_E = 0x65, NULL = 0x6c6c756e;
/** A share wider than all the rounding on the way to a float64 can add up to. */
const MARGIN = 1e-13;

/**
 * A note is two words, one of them 0. The first is a plain number: from its lowest bit, the count of decimals (8 bits),
 * the digit before the point (4), the sign (1), and where the decimals are in the text. The second is a finished value.
 */
export const NOTE_BYTES = 8;
const WHOLE_BIT = 8, SIGN_BIT = 12, OFFSET_BIT = 13;

/** A bit for each of the next 16 bytes that is no digit. The sum puts the digits at the top of the signed range. */
function otherBits(at: usize): i32 {
  return i8x16.bitmask(i8x16.lt_s(i8x16.add(v128.load(at), i8x16.splat(0x46)), i8x16.splat(0x76)));
}

export function skipDigits(at: usize): usize {
  while (otherBits(at) == 0) at += 16;
  return at + ctz(otherBits(at));
}

/** The first `counts` of 16 digits as four numbers below 10,000, by two rounds of multiplying and adding neighbours. */
function foursOf(at: usize, counts: v128): v128 {
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const digits = v128.and(i8x16.sub(v128.load(at), i8x16.splat(i8(ZERO))), i8x16.lt_s(lanes, counts));
  return i32x4.dot_i16x8_s(i16x8.shr_u(i16x8.mul(digits, i16x8.splat(0x0a01)), 8), i32x4.splat(0x00010064));
}

/** A third round: the first and the second eight digits of one number, then of another. */
function eightsOf(a: v128, b: v128): v128 {
  return i32x4.dot_i16x8_s(i16x8.narrow_i32x4_s(a, b), i32x4.splat(0x00012710));
}

function fractionOf(at: usize, count: i32): f64 {
  const fours = foursOf(at, i8x16.splat(i8(count))), eights = eightsOf(fours, fours);
  return f64(i32x4.extract_lane(eights, 0)) * 1e-8 + f64(i32x4.extract_lane(eights, 1)) * 1e-16;
}

export function noteWord(note: usize, word: u32): void {
  store<u64>(note, u64(word) << 32);
}

/** Notes a size between `low` and `high`, and says whether those round alike. */
function noteFloat(low: f64, high: f64, negative: bool, note: usize): bool {
  const size = f32(low * (1 - MARGIN));
  noteWord(note, reinterpret<u32>(size) | (u32(negative) << 31));
  return size == f32(high * (1 + MARGIN));
}

/** With 0 for `note`, it is only stepped over. */
function readAnyNumber(at: usize, note: usize): usize {
  const negative = byteAt(at) == MINUS;
  at += usize(negative);
  let whole = digitAt(at++);
  if (whole > 9) return 0;
  for (; whole > 0 && digitAt(at) <= 9; at++) {
    if (whole > 99_999_999) return 0;
    whole = 10 * whole + digitAt(at);
  }
  let low = f64(whole), high = low;
  if (byteAt(at) == DOT) {
    const start = ++at, count = i32((at = skipDigits(start)) - start);
    if (count == 0) return 0;
    low += fractionOf(start, min(count, 16));
    high = count > 16 ? low + 1e-16 : low;
  }
  if ((byteAt(at) | 32) == LETTER_E) {
    const sign = byteAt(++at), factor = sign == MINUS ? 0.1 : 10.0;
    at += usize(sign == MINUS || sign == PLUS);
    let exponent = digitAt(at++);
    if (exponent > 9) return 0;
    if (digitAt(at) <= 9) exponent = 10 * exponent + digitAt(at++);
    for (; exponent > 0; exponent--) low *= factor, high *= factor;
  }
  return note == 0 || (low < 1e30 && noteFloat(low, high, negative, note)) ? at : 0;
}

/** A bit for each value that the first four of a plain number's `otherBits` can have: as in 0.12, 0.1, and -0.1. */
const PLAIN_HEADS = 1 << 0b0010 | 1 << 0b1010 | 1 << 0b0101;

/**
 * Reads a plain number, or as much of another as looks plain, and gives 0 for the rest. It ends at the first byte from the
 * fourth on that is no digit, whatever the sign, so the processor can start on what follows while it still checks this.
 */
export function readPlainPart(at: usize, note: usize): usize {
  const others = otherBits(at),
    marks = i8x16.bitmask(i8x16.eq(v128.load(at), i32x4(MINUS | DOT << 8 | DOT << 16, 0, 0, 0)));
  if ((PLAIN_HEADS >> (others & 15) & 1) == 0) return 0;
  if ((others & ~marks & 7) != 0) return 0;
  let end = at + 16;
  if (others > 7) end = at + ctz(others & ~7);
  else end += ctz(otherBits(end) | 1 << 16);
  if (note == 0) return end;
  const sign = others & 1, whole = at + sign, count = u32(end - whole) - 2, offset = u32(whole + 2 - jsonText);
  store<u64>(note, count | digitAt(whole) << WHOLE_BIT | sign << SIGN_BIT | offset << OFFSET_BIT);
  return end;
}

/** With 0 for `note`, it is only stepped over, and may be null. */
export function readNumber(at: usize, note: usize): usize {
  const end = readPlainPart(at, note);
  if (end != 0 && digitAt(end) > 9 && (byteAt(end) | 32) != LETTER_E) return end;
  return note == 0 && load<u32>(at) == NULL ? at + 4 : readAnyNumber(at, note);
}

function notedFours(note: usize): v128 {
  return foursOf(jsonText + (load<u32>(note) >> OFFSET_BIT), v128.load8_splat(note));
}

/** Each is loaded by itself: a load that spans several recent stores has to wait for them. */
function notePair(notes: usize): v128 {
  return v128.load64_lane(notes + NOTE_BYTES, v128.load64_zero(notes), 1);
}

/** Two sizes, from their first nine digits in the low lanes of `front` and their next eight in those of `back`. */
function sizesOf(front: v128, back: v128): v128 {
  const units = f64x2.mul(f64x2.convert_low_i32x4_s(front), f64x2.splat(1e-8));
  return f64x2.add(units, f64x2.mul(f64x2.convert_low_i32x4_s(back), f64x2.splat(1e-16)));
}

function toFloats(first: v128, second: v128): v128 {
  return v128.shuffle<i64>(f32x4.demote_f64x2_zero(first), f32x4.demote_f64x2_zero(second), 0, 2);
}

/** The values of four notes in a row. One that might round either way comes out as NaN. */
export function convertFour(notes: usize): v128 {
  const ab = notePair(notes), cd = notePair(notes + 2 * NOTE_BYTES), plain = v128.shuffle<i32>(ab, cd, 0, 2, 4, 6);
  const first = eightsOf(notedFours(notes), notedFours(notes + NOTE_BYTES));
  const second = eightsOf(notedFours(notes + 2 * NOTE_BYTES), notedFours(notes + 3 * NOTE_BYTES));
  const wholes = i32x4.mul(v128.and(i32x4.shr_u(plain, WHOLE_BIT), i32x4.splat(15)), i32x4.splat(100_000_000));
  const front = i32x4.add(v128.shuffle<i32>(first, second, 0, 2, 4, 6), wholes);
  const back = v128.shuffle<i32>(first, second, 1, 3, 5, 7);
  const low = sizesOf(front, back), high = sizesOf(secondPair(front), secondPair(back));

  // Decimals past the sixteenth are not read, and add up to 1e-16.
  const isLong = i32x4.gt_s(v128.and(plain, i32x4.splat(0xff)), i32x4.splat(16));
  const less = f64x2.splat(1 - MARGIN), more = f64x2.splat(1 + MARGIN), unread = f64x2.splat(1e-16);
  const least = toFloats(f64x2.mul(low, less), f64x2.mul(high, less));
  const most = toFloats(
    f64x2.add(f64x2.mul(low, more), v128.and(zipLow(isLong, isLong), unread)),
    f64x2.add(f64x2.mul(high, more), v128.and(zipHigh(isLong, isLong), unread)),
  );
  const signs = i32x4.shl(i32x4.shr_u(plain, SIGN_BIT), 31), finished = v128.shuffle<i32>(ab, cd, 1, 3, 5, 7);
  // All ones is not a number.
  return v128.or(v128.or(v128.or(least, signs), finished), f32x4.ne(least, most));
}
