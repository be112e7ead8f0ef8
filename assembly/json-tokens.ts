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
export const ZERO = 0x30, MINUS = 0x2d, PLUS = 0x2b, DOT = 0x2e;
const BACKSLASH = 0x5c;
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
