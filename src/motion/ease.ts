// The usual eases. Each takes 0 to 0 and 1 to 1; `back` and `elastic` leave that range on the way.

export type Ease = (share: number) => number;

const BACK_OVERSHOOT = 1.70158;
const ELASTIC_PERIOD = 0.3;

/** 2^(10·(t − 1)), shifted by a thousandth so that it starts from 0 without a jump. */
const exponential: Ease = (t) => (2 ** (10 * t) - 1) / 1023;

/** A drop and three bounces, each half as long as the last, played backwards. */
function bounce(t: number): number {
  const fall = 2.75 * (1 - t);
  const [top, half] = fall < 1 ? [0, 1] : fall < 2 ? [1.5, 0.5] : fall < 2.5 ? [2.25, 0.25] : [2.625, 0.125];
  return half * half - (fall - top) ** 2;
}

const EASES_IN = {
  Sine: (t) => 1 - Math.cos(t * Math.PI / 2),
  Quad: (t) => t ** 2,
  Cubic: (t) => t ** 3,
  Quart: (t) => t ** 4,
  Quint: (t) => t ** 5,
  Expo: exponential,
  Circ: (t) => 1 - Math.sqrt(1 - t * t),
  Back: (t) => t * t * (t + BACK_OVERSHOOT * (t - 1)),
  Elastic: (t) => exponential(t) * Math.cos(2 * Math.PI * (1 - t) / ELASTIC_PERIOD),
  Bounce: bounce,
} satisfies Record<string, Ease>;

export type EaseName = "linear" | `${"in" | "out" | "inOut"}${keyof typeof EASES_IN}`;

const exactAtEnds = (ease: Ease): Ease => (t) => t <= 0 ? 0 : t >= 1 ? 1 : ease(t);

export const EASES = Object.fromEntries([
  ["linear", exactAtEnds((t) => t)],
  ...Object.entries<Ease>(EASES_IN).flatMap(([family, ease]) => [
    [`in${family}`, exactAtEnds(ease)],
    [`out${family}`, exactAtEnds((t) => 1 - ease(1 - t))],
    [`inOut${family}`, exactAtEnds((t) => t < 0.5 ? ease(2 * t) / 2 : 1 - ease(2 - 2 * t) / 2)],
  ]),
]) as Readonly<Record<EaseName, Ease>>;

export const EASE_NAMES = Object.keys(EASES) as EaseName[];

/** Far finer than the shortest swing, which is the last bounce of `inOutBounce`. */
const PROBES = 500;
const turnsByName = new Map<EaseName, readonly number[]>();

/** The shares at which an ease changes direction, with 0 and 1. Between two of them it only rises or only falls. */
export function easeTurns(name: EaseName): readonly number[] {
  const known = turnsByName.get(name);
  if (known) return known;
  const ease = EASES[name], turns = [0];
  for (let i = 1, sign = Math.sign(ease(1 / PROBES)); i < PROBES; i++) {
    let low = (i - 1) / PROBES, high = (i + 1) / PROBES;
    if (sign * (ease(high) - ease(i / PROBES)) >= 0) continue;
    while (high - low > 1e-13) {
      const third = (high - low) / 3;
      if (sign * ease(low + third) < sign * ease(high - third)) low += third;
      else high -= third;
    }
    turns.push(low);
    sign = -sign;
  }
  turnsByName.set(name, [...turns, 1]);
  return easeTurns(name);
}

/** The first share at which an ease gives a value from 0 to 1. */
export function firstReach(name: EaseName, value: number): number {
  if (name === "linear" || value <= 0) return value;
  const ease = EASES[name], turns = easeTurns(name), after = turns.findIndex((turn) => ease(turn) >= value);
  let low = turns[after - 1], high = turns[after];
  while (high - low > 1e-15) {
    const middle = (low + high) / 2;
    if (ease(middle) < value) low = middle;
    else high = middle;
  }
  return high;
}
