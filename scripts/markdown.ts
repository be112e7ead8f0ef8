type Cell = string | number;

/** Numbers are rounded to two decimals. */
export function markdownTable(head: readonly string[], rows: readonly (readonly Cell[])[]): string {
  const cell = (value: Cell): Cell => typeof value === "number" ? +value.toFixed(2) : value;
  return [head, head.map(() => "---"), ...rows].map((row) => `| ${row.map(cell).join(" | ")} |`).join("\n");
}
