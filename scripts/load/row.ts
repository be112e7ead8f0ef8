// What a row of the load benchmark reports.

export interface Check {
  readonly name: string;
  readonly value: number;
  readonly unit: "×" | " ms" | " MB" | "";
  readonly least?: number;
  readonly most?: number;
}

export interface RowResult {
  readonly title: string;
  /** By contender, then by what was measured, with its unit in its name. */
  readonly figures: Readonly<Record<string, Readonly<Record<string, number>>>>;
  readonly checks: readonly Check[];
}

/** `seconds` is how long each contender is measured for. */
export type Row = (seconds: number) => Promise<RowResult>;

export const isMet = ({ value, least = -Infinity, most = Infinity }: Check): boolean => value >= least && value <= most;

export function percentile(samples: readonly number[], share: number): number {
  return Float64Array.from(samples).sort()[Math.ceil(share * samples.length) - 1];
}

export const median = (samples: readonly number[]): number => percentile(samples, 0.5);

const WARM_UP_SHARE = 0.3;

/** Milliseconds for each contender. They are interleaved, so that whatever else the machine does falls on all alike. */
export async function timeInterleaved<Name extends string>(
  contenders: Readonly<Record<Name, () => unknown>>,
  seconds: number,
): Promise<Record<Name, number[]>> {
  const names = Object.keys(contenders) as Name[];
  const samples = Object.fromEntries(names.map((name) => [name, [] as number[]])) as Record<Name, number[]>;
  const warm = performance.now() + 1000 * seconds * WARM_UP_SHARE, end = warm + 1000 * seconds;
  while (performance.now() < end || samples[names[0]].length === 0) {
    const counts = performance.now() > warm;
    for (const name of names) {
      // Each contender gets a short run, whose first call is not counted: it meets the last contender's caches and
      // garbage.
      await contenders[name]();
      for (const until = performance.now() + 100; performance.now() < until;) {
        const began = performance.now();
        await contenders[name]();
        if (counts) samples[name].push(performance.now() - began);
      }
    }
  }
  return samples;
}
