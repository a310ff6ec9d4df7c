import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { ROOT } from '../paths.js';
import { lineAt, type Page } from './pages.js';

const CODE_BLOCK = /^ *```.*?^ *```/gms;
const CODE_SPAN = /`[^`\n]*`/g;
const HEADING = /^#+ +(.*)/gm;
/** The target of a link or an image, in Markdown or in HTML. */
const TARGET = /(?<=\]\()[^)\s]+|(?<=\b(?:href|src|srcset)=")[^"]+/g;

/** Describes each link that leads to no file in the repository, or to no heading of its page. Other sites are not asked. */
export function brokenLinks(pages: readonly Page[]): string[] {
  const anchors = new Map(pages.map(({ path, markdown }) => [path, anchorsOf(markdown)]));
  return pages.flatMap(({ path, markdown }) => {
    const prose = blank(blank(markdown, CODE_BLOCK), CODE_SPAN);
    return [...prose.matchAll(TARGET)].flatMap(({ 0: link, index }) => {
      if (URL.canParse(link)) return [];
      const [file, anchor] = link.split('#').map(decodeURIComponent);
      const target = file ? join(dirname(path), file) : path;
      const place = `${path}:${lineAt(prose, index)}`;
      if (!anchors.has(target)) return existsSync(join(ROOT, target)) ? [] : `${place}: there is no file ${target}`;
      return !anchor || anchors.get(target)?.has(anchor) ? [] : `${place}: ${target} has no heading #${anchor}`;
    });
  });
}

/** The ids that GitHub gives to a page's headings. It numbers those that would be the same. */
function anchorsOf(markdown: string): Set<string> {
  const anchors = new Set<string>();
  for (const [, heading] of blank(markdown, CODE_BLOCK).matchAll(HEADING)) {
    const slug = heading
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-');
    let anchor = slug;
    for (let count = 1; anchors.has(anchor); count++) anchor = `${slug}-${count}`;
    anchors.add(anchor);
  }
  return anchors;
}

/** Removes what matches, but for its line breaks, so that line numbers stay true. */
const blank = (text: string, pattern: RegExp): string => text.replace(pattern, (match) => match.replace(/[^\n]/g, ''));
