// A cost is how surprising a candidate is, in nats: 0 is a typical body, and a fitting name takes it below that.

export interface Costed {
  /** By shape and names: whether it can be a body at all. */
  readonly cost: number;
  /** For moving no mesh, or belonging to another skeleton than the user chose. It only ranks the candidates. */
  readonly handicap: number;
}

export const totalCost = ({ cost, handicap }: Costed): number => cost + handicap;

/** The cost of a ratio that is log-normal about `typical`, with tails heavy enough for cartoon proportions. */
export function ratioCost(ratio: number, typical: number, spread: number): number {
  return 2.5 * Math.log1p((Math.log(Math.max(ratio, 1e-3) / typical) / spread) ** 2 / 4);
}

/** Keeps the `maxPerGroup` cheapest items of each group, cheapest first. */
export function cheapest<T extends Costed>(items: T[], maxPerGroup: number, groupOf: (item: T) => number): T[] {
  const costs = items.map(totalCost), counts = new Map<number, number>(), kept: T[] = [];
  for (const i of [...items.keys()].sort((a, b) => costs[a] < costs[b] ? -1 : +(costs[a] > costs[b]))) {
    const group = groupOf(items[i]), count = counts.get(group) ?? 0;
    if (count === maxPerGroup) continue;
    counts.set(group, count + 1);
    kept.push(items[i]);
  }
  return kept;
}

/** The first item with the highest score. */
export function maxBy<T>(items: readonly T[], score: (item: T) => number): T | undefined {
  let best: T | undefined, highest = -Infinity;
  for (const item of items) {
    const value = score(item);
    if (value > highest) best = item, highest = value;
  }
  return best;
}
