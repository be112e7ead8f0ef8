// JSON's tokens, read with SIMD. Each function takes the address of a token and returns the address after it. On
// anything that it does not expect it returns 0: address 0 holds zeros, so whatever is read next fails in turn.
import * as J from "../src/kernels/json-layout";

export const jsonText = memory.data(J.TEXT_BYTES + J.TEXT_PADDING, 16);
export const jsonKeys = memory.data(16 * J.KEY_COUNT, 16);
/** Per key: its length in bytes, and the key that followed it last time. */
const KEY_LENGTHS = memory.data(J.KEY_COUNT + 1), NEXT_KEYS = memory.data(J.KEY_COUNT + 1);

/** The last key that was read. */
export let tokenKey: i32 = J.KEY_COUNT;

export const QUOTE = 0x22, COMMA = 0x2c, COLON = 0x3a;
const ZERO = 0x30, MINUS = 0x2d, PLUS = 0x2b, DOT = 0x2e, BACKSLASH = 0x5c, LETTER_E = 0x65;
const NULL = 0x6c6c756e;
export const TRUE = 0x65757274, ALSE = 0x65736c61;

export function byteAt(at: usize): i32 {
  return load<u8>(at);
}

export function digitAt(at: usize): u32 {
  return u32(byteAt(at) - ZERO);
}

export function skipSpace(at: usize): usize {
  if (byteAt(at) > 32) return at;
  for (let byte = byteAt(at); byte <= 32 && (byte == 32 || byte == 10 || byte == 13 || byte == 9); byte = byteAt(at)) {
    at++;
  }
  return at;
}

/** Steps over one punctuation mark, and the space after it. */
export function expect(at: usize, mark: i32): usize {
  return byteAt(at) == mark ? skipSpace(at + 1) : 0;
}

function matchingBytes(at: usize, key: i32): i32 {
  return ctz(~i8x16.bitmask(i8x16.eq(v128.load(at), v128.load(jsonKeys + usize(key << 4)))));
}

/** Returns KEY_COUNT for a key that is not in the table. */
function searchKeys(at: usize): i32 {
  for (let key = 0; key < J.KEY_COUNT; key++) {
    const length = ctz(i8x16.bitmask(i8x16.eq(v128.load(jsonKeys + usize(key << 4)), i8x16.splat(0))) | 0x10000);
    store<u8>(KEY_LENGTHS + key, length);
    if (matchingBytes(at, key) >= length) return key;
  }
  return J.KEY_COUNT;
}

/** A known key and its colon. Keys come in the same order again and again, so one comparison nearly always settles it. */
export function readKey(at: usize): usize {
  let key = byteAt(NEXT_KEYS + tokenKey), length = byteAt(KEY_LENGTHS + key);
  if (length == 0 || matchingBytes(at, key) < length) {
    store<u8>(NEXT_KEYS + tokenKey, key = searchKeys(at));
    length = byteAt(KEY_LENGTHS + key);
  }
  tokenKey = key;
  return length == 0 ? 0 : expect(skipSpace(at + length), COLON);
}

function digitsAt(at: usize): v128 {
  return i8x16.sub(v128.load(at), i8x16.splat(i8(ZERO)));
}

/** A bit for each byte that is a digit. */
function digitBits(digits: v128): i32 {
  return i8x16.bitmask(i8x16.eq(i8x16.min_u(digits, i8x16.splat(9)), digits));
}

/** How many of the next 16 bytes are digits, before any that is not. */
function countDigits(digits: v128): i32 {
  return ctz(~digitBits(digits));
}

export function skipDigits(at: usize): usize {
  let count = 16;
  while (count == 16) at += count = countDigits(digitsAt(at));
  return at;
}

/** The first `count` digits as a fraction of 1, by three rounds of multiplying and adding neighbours. */
function fractionOf(all: v128, count: i32): f64 {
  const lanes = i8x16(0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15);
  const digits = v128.and(all, i8x16.lt_s(lanes, i8x16.splat(i8(count))));
  const twos = i16x8.shr_u(i16x8.mul(digits, i16x8.splat(0x0a01)), 8);
  const fours = i32x4.dot_i16x8_s(twos, i32x4.splat(0x00010064));
  const eights = i32x4.dot_i16x8_s(i16x8.narrow_i32x4_s(fours, fours), i32x4.splat(0x00012710));
  return f64(i32x4.extract_lane(eights, 0)) * 1e-8 + f64(i32x4.extract_lane(eights, 1)) * 1e-16;
}

/**
 * Stores at `out` the float32 that `Math.fround(JSON.parse(…))` gives for a size between `low` and `high`. In the
 * rare case that a rounding boundary lies between them it fails, and the general reader takes over.
 */
function setFloat(low: f64, high: f64, negative: bool, out: usize): bool {
  // Wider than all the rounding on the way here can add up to.
  const size = f32(low * (1 - 1e-13));
  store<u32>(out, reinterpret<u32>(size) | (u32(negative) << 31));
  return size == f32(high * (1 + 1e-13));
}

/** With 0 for `out`, it is only stepped over. */
function readAnyNumber(at: usize, out: usize): usize {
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
    low += fractionOf(digitsAt(start), min(count, 16));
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
  return out == 0 || (low < 1e30 && setFloat(low, high, negative, out)) ? at : 0;
}

/**
 * Nearly all numbers are a digit, a point and decimals: gives the end of such a one, or else 0. That is the first byte
 * from the fourth on that is no digit, whatever the sign, so the processor can start on the next member while it is
 * still checking this one.
 */
function plainEnd(at: usize): usize {
  const digits = digitBits(digitsAt(at)) | digitBits(digitsAt(at + 16)) << 16, length = ctz(~(digits | 7));
  const sign = i32(byteAt(at) == MINUS), end = at + length;
  if ((digits >> sign & 5) != 5) return 0;
  if (byteAt(at + sign + 1) != DOT) return 0;
  if (length == 32) return 0;
  if ((byteAt(end) | 32) == LETTER_E) return 0;
  return end;
}

/** A number, as a float32 at `out`. */
export function readFloatTo(at: usize, out: usize): usize {
  const end = plainEnd(at), negative = byteAt(at) == MINUS, first = at + usize(negative);
  if (end == 0) return readAnyNumber(at, out);
  const count = i32(end - first) - 2, low = f64(i32(digitAt(first))) + fractionOf(digitsAt(first + 2), count);
  // Digits past the sixteenth add less than the margin for rounding does to any size from 0.01.
  if (low < 1e-2 && count > 16) return readAnyNumber(at, out);
  if (!setFloat(low, low, negative, out)) return 0;
  return end;
}

export function skipNumberOrNull(at: usize): usize {
  const end = plainEnd(at);
  if (end != 0) return end;
  return load<u32>(at) == NULL ? at + 4 : readAnyNumber(at, 0);
}

/** A string without escapes, a number or a word. It is not checked: JavaScript parses it afterwards. */
export function skipScalar(at: usize): usize {
  const start = at;
  if (byteAt(at) == QUOTE) {
    for (at++; byteAt(at) != QUOTE; at++) if (byteAt(at) < 32 || byteAt(at) == BACKSLASH) return 0;
    return at + 1;
  }
  for (
    let byte = byteAt(at);
    digitAt(at) <= 9 || u32((byte | 32) - 0x61) < 26 || byte == MINUS || byte == PLUS || byte == DOT;
  ) {
    byte = byteAt(++at);
  }
  return at > start ? at : 0;
}
