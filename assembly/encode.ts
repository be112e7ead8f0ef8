// Quaternions to JSON text. Its twin is `JSON.stringify` of the rounded numbers, which gives the same bytes.
import * as J from "../src/kernels/json-layout";
import { COMMA, jsonText, MINUS } from "./json-tokens";
import { read, secondPair, zipHigh, zipLow } from "./lanes";

export const numbersIn = memory.data(4 * J.ENCODED_NUMBERS, 16);

/** Two numbers as millionths, rounded as `Math.round` does. */
function millionths(pair: v128): v128 {
  return f64x2.floor(f64x2.add(f64x2.mul(f64x2.promote_low_f32x4(pair), f64x2.splat(1e6)), f64x2.splat(0.5)));
}

/** Two pairs of whole float64s as four integers. Adding 1.5 · 2⁵² leaves each in its low bits. */
function toIntegers(low: v128, high: v128): v128 {
  const shift = f64x2.splat(6755399441055744);
  return v128.shuffle<i32>(f64x2.add(low, shift), f64x2.add(high, shift), 0, 2, 4, 6);
}

function tenThousands(millionths: v128): v128 {
  return f64x2.floor(f64x2.mul(f64x2.add(f64x2.abs(millionths), f64x2.splat(0.5)), f64x2.splat(1e-4)));
}

/** Each lane's number below 10,000 as four digits, the first in the lowest byte. Multiplications do the dividing. */
function digitsOf(fours: v128): v128 {
  const hundreds = i32x4.shr_u(i32x4.dot_i16x8_s(fours, i32x4.splat(5243)), 19);
  const twos = v128.or(hundreds, i32x4.shl(i16x8.sub(fours, i16x8.mul(hundreds, i16x8.splat(100))), 16));
  const tens = i16x8.shr_u(i16x8.mul(twos, i16x8.splat(103)), 10);
  return v128.or(tens, i16x8.shl(i16x8.sub(twos, i16x8.mul(tens, i16x8.splat(10))), 8));
}

/**
 * `text` is a digit, a point and six decimals; `kept` has a bit for each of those that is not a 0. A minus is at `out`
 * already, for a negative number to keep, and it leaves one after its comma likewise.
 */
function writeNumber(out: usize, negative: i32, text: i64, kept: i32): usize {
  out += negative & 1;
  store<i64>(out, text);
  out += 32 - clz(kept & 0xff | 1);
  store<u16>(out, COMMA | MINUS << 8);
  return out + 1;
}

/** Of two numbers' eight digits, the first is a 0. The second takes its place, which leaves room for the point. */
function withGap(digits: v128): v128 {
  return v128.shuffle<i8>(digits, digits, 1, 0, 2, 3, 4, 5, 6, 7, 9, 8, 10, 11, 12, 13, 14, 15);
}

/** Writes numbers of a size below 10 at byte `at` of the text, each to six decimals and with a comma. Returns the end. */
export function encodeNumbers(count: i32, at: i32): i32 {
  const characters = i64x2.splat(0x3030_3030_3030_2e30), zero = i8x16.splat(0);
  let out = jsonText + at;
  store<u8>(out, MINUS);
  for (let i = 0; i < count; i += 4) {
    const four = read(numbersIn, i),
      low = millionths(four),
      high = millionths(secondPair(four));
    const scaled = toIntegers(low, high), front = toIntegers(tenThousands(low), tenThousands(high));
    const first = digitsOf(front),
      last = digitsOf(i32x4.sub(i32x4.abs(scaled), i32x4.dot_i16x8_s(front, i32x4.splat(10_000))));
    const ab = withGap(zipLow(first, last)), cd = withGap(zipHigh(first, last)), signs = i32x4.bitmask(scaled);
    const kept = i8x16.bitmask(i8x16.gt_s(ab, zero)) | i8x16.bitmask(i8x16.gt_s(cd, zero)) << 16;
    const abText = i8x16.add(ab, characters), cdText = i8x16.add(cd, characters);
    out = writeNumber(out, signs, i64x2.extract_lane(abText, 0), kept);
    if (i + 1 < count) out = writeNumber(out, signs >> 1, i64x2.extract_lane(abText, 1), kept >> 8);
    if (i + 2 < count) out = writeNumber(out, signs >> 2, i64x2.extract_lane(cdText, 0), kept >> 16);
    if (i + 3 < count) out = writeNumber(out, signs >> 3, i64x2.extract_lane(cdText, 1), kept >> 24);
  }
  return i32(out - jsonText);
}
