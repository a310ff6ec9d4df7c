import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { ROOT } from '../../scripts/paths.js';
import type { Site } from '../support/site.js';

/** The first block of code in this language under a heading of the manual. */
export function codeIn(page: string, heading: string, language: string): string {
  const markdown = readFileSync(join(ROOT, 'docs', page), 'utf8').replaceAll('\r\n', '\n');
  const [, section = ''] = markdown.split(`# ${heading}\n`);
  const code = section.match(new RegExp(`^\`\`\`${language}\n(.*?)^\`\`\``, 'ms'))?.[1];
  if (!code) throw new Error(`${page} has no ${language} under "${heading}".`);
  return code;
}

/** Serves a page with this body and this script, and gives its URL. */
export function serveProgram(site: Site, body: string, script: string): string {
  const html = `<!doctype html><html lang="en"><title>Start</title>${body}<script type="module" src="/program.js"></script>`;
  for (const [path, type, text] of [
    ['/program.html', 'text/html', html],
    ['/program.js', 'text/javascript', script],
  ]) {
    site.route(path, (_, response) => response.writeHead(200, { 'Content-Type': `${type}; charset=utf-8` }).end(text));
  }
  return `${site.origin}/program.html`;
}
