// The scorers' own vectors, quaternions (x, y, z, w) and statistics. A fault in src/math must not hide in its own test.

export type Vector = readonly number[];
export type Figures = Readonly<Record<string, number>>;

export const add = (a: Vector, b: Vector): Vector => a.map((value, i) => value + b[i]);
export const sub = (a: Vector, b: Vector): Vector => a.map((value, i) => value - b[i]);
export const scale = (a: Vector, factor: number): Vector => a.map((value) => value * factor);
export const len = (a: Vector): number => Math.sqrt(dot(a, a));
export const unit = (a: Vector): Vector => scale(a, 1 / (len(a) || 1));

export function dot(a: Vector, b: Vector): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += a[i] * b[i];
  return sum;
}

export function distance(a: Vector, b: Vector): number {
  let sum = 0;
  for (let i = 0; i < a.length; i++) sum += (a[i] - b[i]) * (a[i] - b[i]);
  return Math.sqrt(sum);
}

export function cross(a: Vector, b: Vector): Vector {
  return [a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]];
}

export const conj = (q: Vector): Vector => [-q[0], -q[1], -q[2], q[3]];

export function mul(a: Vector, b: Vector): Vector {
  return [
    a[3] * b[0] + a[0] * b[3] + a[1] * b[2] - a[2] * b[1],
    a[3] * b[1] + a[1] * b[3] + a[2] * b[0] - a[0] * b[2],
    a[3] * b[2] + a[2] * b[3] + a[0] * b[1] - a[1] * b[0],
    a[3] * b[3] - a[0] * b[0] - a[1] * b[1] - a[2] * b[2],
  ];
}

export const rotate = (q: Vector, v: Vector): Vector => mul(mul(q, [v[0], v[1], v[2], 0]), conj(q)).slice(0, 3);
/** The shortest rotation between two unit vectors. */
export const fromTo = (from: Vector, to: Vector): Vector => unit([...cross(from, to), 1 + dot(from, to)]);
/** The angle between two vectors. */
export const degrees = (a: Vector, b: Vector): number => Math.atan2(len(cross(a, b)), dot(a, b)) * 180 / Math.PI;

/** How far a rotation twists about a unit axis, either way, in degrees. */
export function twistDegrees(q: Vector, axis: Vector): number {
  return Math.atan2(Math.abs(dot(q.slice(0, 3), axis)), Math.abs(q[3])) * 360 / Math.PI;
}

/** Of four values in a row. Deliberate motion counts for little in it, so it measures shake. */
export const thirdDifference = ([a, b, c, d]: readonly Vector[]): Vector => add(sub(a, d), scale(sub(c, b), 3));

export const mean = (values: Vector): number => values.reduce((sum, value) => sum + value, 0) / values.length;
export const percent = (flags: readonly boolean[]): number => 100 * mean(flags.map(Number));

/** NaN of no values. */
export function quantile(values: Vector, share: number): number {
  return values.length > 0 ? values.toSorted((a, b) => a - b)[Math.round(share * (values.length - 1))] : NaN;
}

export function rounded(figures: Figures, decimals: number): Figures {
  const factor = 10 ** decimals;
  return Object.fromEntries(
    Object.entries(figures).map(([name, value]) => [name, Math.round(value * factor) / factor]),
  );
}
