/** Radians in one degree. */
export const DEGREE = Math.PI / 180;

export const clamp = (value: number, low: number, high: number): number =>
  value < low ? low : value > high ? high : value;

/** 0 at `from`, 1 at `to`, with level ends. `from` may be the greater. */
export function smoothstep(from: number, to: number, value: number): number {
  const t = clamp((value - from) / (to - from), 0, 1);
  return t * t * (3 - 2 * t);
}

/** The same direction, from −π to π. */
export const wrapAngle = (radians: number): number => radians - 2 * Math.PI * Math.round(radians / (2 * Math.PI));

/** For a number that is to be printed: to the nearest `1 / scale`, and never −0. */
export const rounded = (value: number, scale: number): number => Math.round(value * scale) / scale + 0;
