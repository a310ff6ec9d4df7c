interface Row {
  readonly weights: string;
  readonly work: 'reading' | 'writing';
  readonly toolmask: number;
  readonly theirs: number;
}

const PANEL = { width: 380, label: 72, bars: 200 };
const BAR = { height: 15, gap: 2, group: 46 };
const TOP = 58;
const TITLES = { reading: 'Reading a prompt', writing: 'Writing' };

/** Two panels of bars, as an SVG that reads on a light page and on a dark one. */
export function drawChart(rows: readonly Row[]): string {
  const panels = (['reading', 'writing'] as const).map((work, column) => {
    const own = rows.filter((row) => row.work === work);
    const scale = PANEL.bars / Math.max(...own.flatMap(({ toolmask, theirs }) => [toolmask, theirs]));
    const bar = (kind: string, value: number, y: number, note = ''): string =>
      `<rect class="${kind}" x="${PANEL.label}" y="${y}" width="${(value * scale).toFixed(1)}" height="${BAR.height}" rx="2"/>` +
      `<text x="${(PANEL.label + value * scale + 6).toFixed(1)}" y="${y + 12}">${Math.round(value)}${note}</text>`;
    const groups = own.map(({ weights, toolmask, theirs }, index) => {
      const y = TOP + index * BAR.group;
      const ours = bar('ours', toolmask, y, ` (${(toolmask / theirs).toFixed(1)}×)`);
      return `<text y="${y + 20}">${weights}</text>${ours}${bar('stock', theirs, y + BAR.height + BAR.gap)}`;
    });
    const title = `<text y="${TOP - 12}" font-weight="600">${TITLES[work]}, tokens a second</text>`;
    return `<g transform="translate(${column * PANEL.width})">\n${[title, ...groups].join('\n')}\n</g>`;
  });
  const key = (kind: string, name: string, x: number): string =>
    `<rect class="${kind}" x="${x}" y="4" width="12" height="12" rx="2"/><text x="${x + 18}" y="15">${name}</text>`;
  const height = TOP + (rows.length / 2) * BAR.group;
  return `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 ${2 * PANEL.width} ${height}" font-family="system-ui, sans-serif" font-size="13">
<title>toolmask and stock wllama on two CPU threads</title>
<style>text { fill: #737b87 } .ours { fill: #2f7de1 } .stock { fill: #a5adb8 }</style>
${key('ours', 'toolmask', 0)}${key('stock', 'stock wllama', 100)}
${panels.join('\n')}
</svg>
`;
}
