// Stretches of a clip's keys, and offsets that hold a curve still during them. Curves are x, y, z for each key.

/** Its first and last key. Spans in a list are in order and apart. */
export type KeySpan = readonly [first: number, last: number];

/** The runs of keys that marked steps join, bridging up to `gap` steps. Step k leads from key k − 1 to key k. */
export function spansOf(marked: Uint8Array, gap: number): KeySpan[] {
  const spans: KeySpan[] = [];
  for (let step = marked.indexOf(1, 1); step > 0;) {
    const first = step - 1;
    let last: number;
    do {
      const end = marked.indexOf(0, step);
      last = (end < 0 ? marked.length : end) - 1;
      step = marked.indexOf(1, last + 1);
    } while (step > 0 && step - 1 - last <= gap);
    spans.push([first, last]);
  }
  return spans;
}

/**
 * Turns a curve's steps, in place, into the offsets that cancel them during each span. They average zero there, so the
 * curve is held where it mostly was. One that strays further than `leash` drags the hold along.
 */
export function holdDuring(curve: Float32Array, spans: readonly KeySpan[], leash: number): void {
  for (const [first, last] of spans) {
    let x = 0, y = 0, z = 0, sumX = 0, sumY = 0, sumZ = 0;
    curve[3 * first] = curve[3 * first + 1] = curve[3 * first + 2] = 0;
    for (let at = 3 * first + 3; at <= 3 * last; at += 3) {
      x -= curve[at], y -= curve[at + 1], z -= curve[at + 2];
      const square = x * x + y * y + z * z;
      if (square > leash * leash) {
        const k = leash / Math.sqrt(square);
        x *= k, y *= k, z *= k;
      }
      sumX += curve[at] = x, sumY += curve[at + 1] = y, sumZ += curve[at + 2] = z;
    }
    const share = 1 / (last - first + 1);
    for (let at = 3 * first; at <= 3 * last; at += 3) {
      curve[at] -= sumX * share, curve[at + 1] -= sumY * share, curve[at + 2] -= sumZ * share;
    }
  }
}

/** 1 at a span's edge, and 0 from `keys` away. Two that meet across a gap of that length add up to 1. */
export function falloff(distance: number, keys: number): number {
  const t = distance < keys ? 1 - distance / keys : 0;
  return t * t * (3 - 2 * t);
}

/** Fills the curve between the spans: each one's edge fades out over `keys`, or across to the next if that is nearer. */
export function fadeBetween(curve: Float32Array, spans: readonly KeySpan[], keys: number): void {
  const count = curve.length / 3;
  for (let i = 0; i <= spans.length; i++) {
    const before = i > 0 ? spans[i - 1][1] : -Infinity, after = i < spans.length ? spans[i][0] : Infinity;
    const reach = Math.min(after - before, keys);
    for (let key = Math.max(before + 1, 0); key < Math.min(after, count); key++) {
      const out = falloff(key - before, reach), into = falloff(after - key, reach);
      for (let c = 0; c < 3; c++) {
        curve[3 * key + c] = (out > 0 ? out * curve[3 * before + c] : 0) + (into > 0 ? into * curve[3 * after + c] : 0);
      }
    }
  }
}
