import { expect, test } from 'vitest';
import { detectFormat } from '../detect.js';
import { parseTemplate } from '../parse-template.js';

const LLAMA = '<|start_header_id|>ipython';
const NAME = '{{ f.name }}';
const INPUT = '{{ f.arguments | tojson }}';
const OBJECT = `{"name": "${NAME}", "arguments": ${INPUT}}`;
const eachArgument = (body) => `{% for key, value in f.arguments | items %}${body}{% endfor %}`;

test.each([
  [LLAMA, `{"name": "${NAME}", "parameters": ${INPUT}}`, 'llama-3'],
  [LLAMA, `<|python_tag|>${OBJECT}`, 'llama-3'],
  [LLAMA, '', 'llama-3'],
  [LLAMA, `[{"name": "${NAME}", "arguments": ${INPUT}, "id": "{{ c.id }}"}]`, 'envelope'],
  [LLAMA, `[${NAME}(${eachArgument('{{ key }}="{{ value }}"{{ ", " if not loop.last }}')})]`, 'envelope'],
  [LLAMA, `{{ '<|tool' ~ '_call|>' }}[${OBJECT}]`, 'granite'],
  ['', `<tool_call>${OBJECT}</tool_call>`, 'hermes'],
  ['', `<tool_call>[${OBJECT}]</tool_call>`, 'envelope'],
  ['', `<tool_call>${NAME}\n${INPUT}</tool_call>`, 'envelope'],
  ['', `<tool_calls><tool_call>${OBJECT}</tool_call></tool_calls>`, 'envelope'],
  ['<function= <arg_key>', `<tool_call>${OBJECT}</tool_call>`, 'hermes'],
  ['', `[TOOL_CALLS]${NAME}${INPUT}`, 'envelope'],
  ['', `{{ '<tool' ~ '_call>' }}${OBJECT}{{ '</tool' ~ '_call>' }}`, 'hermes'],
])('a template that names %j and prints %j is %s', (signs, call, format) => {
  const source =
    `{# ${signs} #}{% for m in messages %}<|{{ m.role }}|>{{ m.content }}` +
    `{% for c in m.tool_calls %}{% set f = c.function %}${call}{% endfor %}<|end|>{% endfor %}<|assistant|>`;
  expect(detectFormat(parseTemplate(source))).toBe(format);
});
