// Quaternions to JSON text. Its twin is `JSON.stringify` of the rounded numbers, which gives the same bytes.
import * as J from "../src/kernels/json-layout";
import { jsonText } from "./json-tokens";
import { readFloat } from "./lanes";

export const numbersIn = memory.data(4 * J.ENCODED_NUMBERS, 16);

/** The eight digits of a number below 10⁸, a byte each with the first lowest: halved three times, all parts at once. */
function digitsOf(number: u32): u64 {
  const fours = u64(number / 10_000) | u64(number % 10_000) << 32;
  const highTwos = fours * 10_486 >> 20 & 0x0000007f_0000007f, twos = highTwos | (fours - 100 * highTwos) << 16;
  const tens = twos * 103 >> 10 & 0x000f_000f_000f_000f;
  return tens | (twos - 10 * tens) << 8;
}

/** Writes numbers of a size below 10 at byte `at` of the text, each to six decimals and with a comma. Returns the end. */
export function encodeNumbers(count: i32, at: i32): i32 {
  let out = jsonText + at;
  for (let i = 0; i < count; i++) {
    const scaled = i32(floor(f64(readFloat(numbersIn, i)) * 1e6 + 0.5));
    store<u8>(out, 0x2d);
    out += usize(scaled < 0);
    // The first digit is a 0. The second takes its place and a point takes the second's.
    const digits = digitsOf(abs(scaled)), decimals = digits >> 16;
    store<u64>(out, (digits >> 8 & 0xff | decimals << 16) + 0x3030_3030_3030_2e30);
    out += select<usize>(10 - usize(clz(decimals) >> 3), 1, decimals != 0);
    store<u8>(out++, 0x2c);
  }
  return i32(out - jsonText);
}
