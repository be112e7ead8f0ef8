// The README's chart. It has no background, and its colours have contrast on both white and near black.

export interface Bar {
  readonly label: string;
  readonly milliseconds: number;
  readonly isOurs: boolean;
}

const WIDTH = 760, LABELS = 250, MAX_BAR = 430, TOP = 44, STEP = 36, THICKNESS = 22;
const INK = "#737d89", OURS = "#1f7fe0", THEIRS = "#9aa4af";

const text = (x: number, y: number, content: string, attributes = ""): string =>
  `<text x="${x}" y="${y}" ${attributes}>${content.replaceAll("&", "&amp;").replaceAll("<", "&lt;")}</text>`;

/** Each of ours is compared with the first bar. */
export function barChart(title: string, note: string, bars: readonly Bar[]): string {
  const slowest = Math.max(...bars.map(({ milliseconds }) => milliseconds)), height = TOP + STEP * bars.length + 22;
  const rows = bars.flatMap(({ label, milliseconds, isOurs }, i) => {
    const y = TOP + STEP * i, length = Math.round(MAX_BAR * milliseconds / slowest);
    const gain = isOurs ? `, ${(bars[0].milliseconds / milliseconds).toFixed(1)}× as fast` : "";
    const style = isOurs ? `fill="${OURS}" font-weight="600"` : "";
    return [
      text(LABELS - 12, y + 16, label, `text-anchor="end" ${style}`),
      `<rect x="${LABELS}" y="${y}" width="${length}" height="${THICKNESS}" rx="3" fill="${isOurs ? OURS : THEIRS}"/>`,
      text(LABELS + length + 8, y + 16, `${milliseconds.toFixed(1)} ms${gain}`, style),
    ];
  });
  return [
    `<svg xmlns="http://www.w3.org/2000/svg" role="img" width="${WIDTH}" height="${height}" ` +
    `viewBox="0 0 ${WIDTH} ${height}" font-family="system-ui, sans-serif" font-size="14" fill="${INK}">`,
    `<title>${title}</title>`,
    text(0, 20, title, 'font-size="16" font-weight="600"'),
    ...rows,
    text(0, height - 6, note, 'font-size="12"'),
    "</svg>\n",
  ].join("\n");
}
