import { join } from 'node:path';
import { expect, test } from 'vitest';
import { brokenLinks } from './links.js';

const OTHER = {
  path: join('docs', 'other.md'),
  markdown: "# Other\n\n## The library's `files`, version 1\n\n## Twice\n\n## Twice\n\n```sh\n# comment\n```\n",
};
const check = (markdown) => brokenLinks([OTHER, { path: join('docs', 'guide', 'page.md'), markdown }]);

test.each([
  '[a](../other.md)',
  '[`a`](../other.md#the-librarys-files-version-1)',
  '[a](../other.md#twice-1)',
  '# Here\n[a](#here)',
  '[a](../../LICENSE)',
  '[a](https://example.com/missing.md#missing)',
  '`[f(a)](missing)`',
  '```js\nhandlers[name](missing);\n```',
])('%j passes', (markdown) => {
  expect(check(markdown)).toEqual([]);
});

test.each([
  ['[a](other.md)', /page\.md:1: there is no file docs.guide.other\.md/],
  ['![a](missing.png)', /no file/],
  ['<img src="missing.png">', /no file/],
  ['```\ncode\n```\n[a](../other.md#missing)', /page\.md:4: docs.other\.md has no heading #missing/],
  ['[a](../other.md#comment)', /no heading/],
  ['[a](../other.md#twice-2)', /no heading/],
  ['[a](#other)', /no heading/],
])('%j is broken', (markdown, message) => {
  expect(check(markdown)).toEqual([expect.stringMatching(message)]);
});
