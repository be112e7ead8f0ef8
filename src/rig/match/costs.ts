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

/** Keeps the `maxPerGroup` cheapest items of each group, cheapest first. Of equals, the earlier comes first. */
export function cheapest<T extends Costed>(
  items: readonly T[],
  maxPerGroup: number,
  groupOf: (item: T) => number,
): T[] {
  const costs = items.map(totalCost), groups = new Map<number, number[]>();
  items.forEach((item, i) => {
    const key = groupOf(item), group = groups.get(key);
    if (!group) return groups.set(key, [i]);
    let at = group.length;
    while (at > 0 && costs[i] < costs[group[at - 1]]) at--;
    if (at === maxPerGroup) return;
    group.splice(at, 0, i);
    if (group.length > maxPerGroup) group.pop();
  });
  return [...groups.values()].flat().sort((a, b) => costs[a] - costs[b] || a - b).map((i) => items[i]);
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
