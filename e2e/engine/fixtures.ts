import { join } from 'node:path';
import { type RandomModelOptions, randomModel } from '../../scripts/models/index.js';
import { test as base, expect } from '../support/fixtures.js';
import type * as Helpers from './helpers.js';

declare global {
  interface Window {
    helpers: typeof Helpers;
  }
}

/** Qwen's call syntax in few tokens, since reading the prompt is most of a small model's work. */
export const BRIEF_TEMPLATE = `{% if tools %}<|im_start|>system
{% for tool in tools %}{{ tool.function | tojson }}
{% endfor %}<|im_end|>
{% endif %}{% for message in messages %}<|im_start|>{{ message.role }}
{{ message.content }}{% for call in message.tool_calls or [] %}<tool_call>
{"name": "{{ call.function.name }}", "arguments": {{ call.function.arguments | tojson }}}
</tool_call>{% endfor %}<|im_end|>
{% endfor %}<|im_start|>assistant
`;

/** The quickest model to load and to run. */
export const SMALL: RandomModelOptions = {
  vocabulary: 'sentencepiece',
  template: BRIEF_TEMPLATE,
  controlTokens: ['<|im_start|>', '<|im_end|>', '<tool_call>', '</tool_call>'],
  addBos: true,
};

export const VALID_TIDE = [{ port: expect.stringMatching(/^(North|South)$/), days: expect.any(Number) }];

/** The page has `window.helpers`, and fails its test on any uncaught error. It runs on one thread unless isolated. */
export const test = base.extend<{ smallModelUrl: string }>({
  isolated: [false, { option: true }],
  async page({ page, site }, use) {
    const uncaught: string[] = [];
    page.on('pageerror', (error) => uncaught.push(error.message));
    const url = await site.moduleUrl(join(import.meta.dirname, 'helpers.ts'));
    await page.evaluate(async (url) => void Object.assign(window, { helpers: await import(url) }), url);
    await use(page);
    expect(uncaught).toEqual([]);
  },
  async smallModelUrl({ site }, use) {
    await use(site.fileUrl(await randomModel(SMALL)));
  },
});

export { expect };
