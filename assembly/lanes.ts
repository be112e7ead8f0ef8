// Four float32s at a time, under names short enough for formulas. A mask is all ones in the lanes where it holds.

export function splat(value: f64): v128 {
  return f32x4.splat(f32(value));
}

export function add(a: v128, b: v128): v128 {
  return f32x4.add(a, b);
}

export function sub(a: v128, b: v128): v128 {
  return f32x4.sub(a, b);
}

export function mul(a: v128, b: v128): v128 {
  return f32x4.mul(a, b);
}

export function div(a: v128, b: v128): v128 {
  return f32x4.div(a, b);
}

/** `pmin` and `pmax` are one instruction each on x86; the forms that order NaN are eight. */
export function min(a: v128, b: v128): v128 {
  return f32x4.pmin(a, b);
}

export function max(a: v128, b: v128): v128 {
  return f32x4.pmax(a, b);
}

export function neg(a: v128): v128 {
  return f32x4.neg(a);
}

export function sqrt(a: v128): v128 {
  return f32x4.sqrt(a);
}

/** a · b + c. */
export function mulAdd(a: v128, b: v128, c: v128): v128 {
  return add(mul(a, b), c);
}

export function less(a: v128, b: v128): v128 {
  return f32x4.lt(a, b);
}

export function pick(mask: v128, yes: v128, no: v128): v128 {
  return v128.bitselect(yes, no, mask);
}

/** `a` where the mask holds, else 0. */
export function only(mask: v128, a: v128): v128 {
  return v128.and(mask, a);
}

export function oneMinus(a: v128): v128 {
  return sub(splat(1), a);
}

export function clamp(a: v128, low: v128, high: v128): v128 {
  return min(max(a, low), high);
}

export function saturate(a: v128): v128 {
  return clamp(a, splat(0), splat(1));
}

export function mix(a: v128, b: v128, t: v128): v128 {
  return mulAdd(sub(b, a), t, a);
}

/** a / (a + b): given a time step and a time constant, a low-pass filter's smoothing factor. */
export function share(a: v128, b: v128): v128 {
  return div(a, add(a, b));
}

export function smoothstep(from: f64, to: f64, a: v128): v128 {
  const t = saturate(mul(sub(a, splat(from)), splat(1 / (to - from))));
  return mul(mul(t, t), sub(splat(3), add(t, t)));
}

export function flipIfNegative(a: v128, sign: v128): v128 {
  return v128.xor(a, only(less(sign, splat(0)), splat(-0.0)));
}

/** The mask of the legs, in limb lanes. */
export function legs(): v128 {
  return i32x4(0, 0, -1, -1);
}

/** The first two lanes, twice. */
export function firstPair(a: v128): v128 {
  return v128.shuffle<f32>(a, a, 0, 1, 0, 1);
}

export function secondPair(a: v128): v128 {
  return v128.shuffle<f32>(a, a, 2, 3, 2, 3);
}

/** In limb lanes: the other arm's value, or the other leg's. */
export function otherSide(a: v128): v128 {
  return v128.shuffle<f32>(a, a, 1, 0, 3, 2);
}

/** Two rounds of `zipLow` and `zipHigh` transpose four vectors. */
export function zipLow(a: v128, b: v128): v128 {
  return v128.shuffle<f32>(a, b, 0, 4, 1, 5);
}

export function zipHigh(a: v128, b: v128): v128 {
  return v128.shuffle<f32>(a, b, 2, 6, 3, 7);
}

// Memory: `base` is a byte address and `at` counts floats from it, as the layouts do.

export function address(base: usize, at: i32): usize {
  return base + usize(at << 2);
}

export function read(base: usize, at: i32): v128 {
  return v128.load(address(base, at));
}

export function readSplat(base: usize, at: i32): v128 {
  return v128.load32_splat(address(base, at));
}

export function readFloat(base: usize, at: i32): f32 {
  return load<f32>(address(base, at));
}

/** A 32-bit integer. */
export function word(base: usize, at: i32): i32 {
  return load<i32>(address(base, at));
}

/** A small whole number stored as a float. Adding 1.5 · 2²³ leaves it in the low bits, far faster than a conversion. */
export function readIndex(base: usize, at: i32): i32 {
  return reinterpret<i32>(readFloat(base, at) + 12582912) - 0x4b400000;
}

export function write(base: usize, at: i32, value: v128): void {
  v128.store(address(base, at), value);
}
