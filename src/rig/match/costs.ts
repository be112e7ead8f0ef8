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
export function cheapest<T extends Costed>(items: T[], maxPerGroup: number, groupOf: (item: T) => unknown): T[] {
  const counts = new Map<unknown, number>();
  return items.sort((a, b) => totalCost(a) - totalCost(b)).filter((item) => {
    const group = groupOf(item);
    return counts.set(group, (counts.get(group) ?? 0) + 1).get(group)! <= maxPerGroup;
  });
}
