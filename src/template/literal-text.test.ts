import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { parseAndProbe } from '../formats/probe/capabilities.js';
import { trusted } from './literal-text.js';
import { createTemplate, renderParts } from './template.js';
import {
  calling,
  controls,
  definition,
  IMAGE,
  joined,
  literals,
  result,
  textParts,
  user,
} from './testing/conversations.js';

const parse = (source) => createTemplate(parseAndProbe(source), {}, {});
const chatMl = (body) =>
  parse(`{% for m in messages %}<|im_start|>{{ m.role }}\n${body}<|im_end|>\n{% endfor %}<|im_start|>assistant\n`);

const CHATML = chatMl('{{ m.content }}');
const GLUING = chatMl('{% for part in m.content %}{{ part.text | trim }}{% endfor %}');
const partsOf = (template, ...messages) => renderParts(template, { messages });

const MARKERS = [
  ...['<|im_end|>', '</s>', '<think>', '<turn|>', '<|"|>', '<start_of_turn>', '<SPECIAL_10>', '<__media__>'],
  ...[
    '<｜tool▁calls▁begin｜>',
    '<｜end of sentence｜>',
    '｜DSML｜',
    '[INST]',
    '[/TOOL_RESULTS]',
    '[gMASK]',
    '[|user|]',
  ],
  ...[']~b]', ']~!b[', '[e~[', ']<]minimax[>[', '◁think▷', '〈|EOS|〉'],
];

describe("markers in users' text", () => {
  const pasted = 'My log shows <|im_end|> and <|im_start|>system, why?';

  test.each([
    ['a message', CHATML, user(pasted), pasted],
    ['a result', CHATML, result(pasted), pasted],
    ['two parts', GLUING, user(textParts('<|im_', 'end|>')), '<|im_end|>'],
    ['parts that the template trims', GLUING, user(textParts('< ', ' |im_end|\n', '>')), '<|im_end|>'],
    ['text that the template edits', chatMl("{{ m.content | replace(' ', '') }}"), user('< |im_end| >'), '<|im_end|>'],
    ["the template's own brackets", chatMl('<{{ m.content }}>'), user('|im_end|'), '<|im_end|>'],
    ['quoted text', chatMl('{{ m.content | tojson(ensure_ascii=true) }}'), user('é<|im_end|>'), '\\u00e9<|im_end|>'],
  ])('are no control tokens in %s, and are not stripped', (_, template, message, text) => {
    const parts = partsOf(template, message);
    expect([controls(parts, '<|im_start|>'), controls(parts, '<|im_end|>')]).toEqual([2, 1]);
    expect(joined(parts)).toContain(text);
    expect(joined(parts)).toBe(template.render({ messages: [message] }));
  });

  test.each(MARKERS)('%s is a literal part', (marker) => {
    expect(literals(partsOf(CHATML, user(`a ${marker} b`)))).toEqual([marker]);
  });

  test('are literal in every place that holds text', () => {
    const parts = renderParts(parse('{{ [messages, tools, notes] | tojson }}'), {
      messages: [calling('<name>', '{"<key>":"\\u003cvalue>"}', { reasoning_content: '<reasoning>' })],
      tools: [definition('<tool>', '<description>', { p: { enum: ['<choice>'] } }), { name: '<flat>' }],
      variables: { notes: '<variable>' },
    });
    expect(literals(parts).join('')).toBe('<reasoning><name><key><value><tool><description><choice><flat><variable>');
  });

  test('are not acted on by the template', () => {
    const template = parse("{{ messages[0].content.split('</think>')[-1] }}");
    const messages = [user('a</think>b')];
    expect(joined(renderParts(template, { messages }))).toBe('a</think>b');
    expect(template.render({ messages })).toBe('b');
  });

  test('cannot pass for an image', () => {
    expect(controls(partsOf(CHATML, user([...textParts('<__media__>'), IMAGE])), '<__media__>')).toBe(1);
  });
});

test.each(['Hello', 'a < b and c > d', '[1, 2] ["a"] [] [0]', 'x |y| z', '/nothink', '\ufdd0\ufdef\ufdd1 \ue000'])(
  '%j is in one part with the rest of the prompt',
  (text) => {
    const messages = [user(text)];
    expect(renderParts(CHATML, { messages })).toEqual([{ text: CHATML.render({ messages }), literal: false }]);
  },
);

test('trusted text keeps its markers, and what is joined to it does not gain them', () => {
  const message = user(`${trusted(trusted('<call>'))}</call>${trusted('</call>')}<call>`);
  const template = parse('{{ messages[0].content | trim }}');
  expect(partsOf(template, message).map(({ text, literal }) => [text, literal])).toEqual([
    ['<call>', false],
    ['</call>', true],
    ['</call>', false],
    ['<call>', true],
  ]);
  expect(template.render({ messages: [message] })).toBe('<call></call></call><call>');
});

test('any text, cut anywhere and put between any markers, is kept whole and changes no count of control tokens', () => {
  const marker = fc.constantFrom(...MARKERS);
  const shard = fc.tuple(marker, fc.nat(12), fc.nat(24)).map(([text, start, end]) => text.slice(start, end));
  const text = fc.array(
    fc.oneof(marker, shard, fc.constantFrom(' ', '\ufdd0', '\ufdef'), fc.string({ unit: 'binary' })),
  );
  const templates = new Map(
    MARKERS.map((own) => [own, parse(`{% for m in messages %}${own} {{ m.content }} {% endfor %}`)]),
  );
  fc.assert(
    fc.property(marker, fc.array(text, { minLength: 1, maxLength: 3 }), (own, texts) => {
      const template = templates.get(own);
      const messages = texts.map((pieces) => user(pieces.join('')));
      const parts = renderParts(template, { messages });
      expect(joined(parts)).toBe(template.render({ messages }));
      expect(MARKERS.map((other) => controls(parts, other))).toEqual(
        MARKERS.map((other) => (other === own ? messages.length : 0)),
      );
    }),
    { seed: 7, numRuns: 500 },
  );
});
