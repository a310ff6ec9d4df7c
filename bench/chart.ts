/** Two bars that are compared. `note` follows the first one's value. */
interface Pair {
  readonly label: string;
  readonly ours: number;
  readonly theirs: number;
  readonly note?: string;
}

interface Chart {
  readonly title: string;
  readonly names: { readonly ours: string; readonly theirs: string };
  readonly panels: readonly { readonly title: string; readonly pairs: readonly Pair[] }[];
  /** The value of a full bar. By default each panel has its own scale. */
  readonly full?: number;
}

const PANEL = { width: 380, label: 90, bars: 190 };
const BAR = { height: 15, gap: 2, pair: 46 };
const TOP = 58;

/** Panels of bars, as an SVG that reads on a light page and on a dark one. */
export function drawChart({ title, names, panels, full }: Chart): string {
  const drawn = panels.map(({ title, pairs }, column) => {
    const scale = PANEL.bars / (full ?? Math.max(...pairs.flatMap(({ ours, theirs }) => [ours, theirs])));
    const bar = (kind: string, value: number, y: number, note = ''): string =>
      `<rect class="${kind}" x="${PANEL.label}" y="${y}" width="${(value * scale).toFixed(1)}" height="${BAR.height}" rx="2"/>` +
      `<text x="${(PANEL.label + value * scale + 6).toFixed(1)}" y="${y + 12}">${Math.round(value)}${note}</text>`;
    const rows = pairs.map(({ label, ours, theirs, note }, index) => {
      const y = TOP + index * BAR.pair;
      return `<text y="${y + 20}">${label}</text>${bar('ours', ours, y, note)}${bar('theirs', theirs, y + BAR.height + BAR.gap)}`;
    });
    const heading = `<text y="${TOP - 12}" font-weight="600">${title}</text>`;
    return `<g transform="translate(${column * PANEL.width})">\n${[heading, ...rows].join('\n')}\n</g>`;
  });
  const key = (kind: keyof Chart['names'], x: number): string =>
    `<rect class="${kind}" x="${x}" y="4" width="12" height="12" rx="2"/><text x="${x + 18}" y="15">${names[kind]}</text>`;
  const height = TOP + Math.max(...panels.map(({ pairs }) => pairs.length)) * BAR.pair;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${panels.length * PANEL.width} ${height}" font-family="system-ui, sans-serif" font-size="13">
<title>${title}</title>
<style>text { fill: #737b87 } .ours { fill: #2f7de1 } .theirs { fill: #a5adb8 }</style>
${key('ours', 0)}${key('theirs', 130)}
${drawn.join('\n')}
</svg>
`;
}
