import { describe, expect, test } from 'vitest';
import { parseTemplate } from '../../formats/parse-template.js';
import { createMatcher } from '../../mask/matcher/matcher.js';
import { byteVocabulary } from '../../mask/testing/vocabularies.js';
import { acceptsText } from '../../mask/testing/walk.js';
import { createObjectTurn } from '../object-turn.js';
import { chatSource } from '../testing/templates.js';
import { object, QUESTION, read, STRING, turnOf } from '../testing/turns.js';
import { automatonForRoom } from './reasoning-room.js';

const SCHEMAS = { tide: object({ port: STRING }) };
const templateWith = (parts) => parseTemplate(chatSource(parts));
const endingIn = (ending) => templateWith({ ending });

describe('with `thinking` left out, the template decides', () => {
  test.each([
    [
      '{% if enable_thinking is defined and enable_thinking is true %}<think>{% else %}<think></think>{% endif %}',
      '<think></think>',
    ],
    ['{% if enable_thinking %}<think>{% endif %}', ''],
    ['{% if not enable_thinking %}<think></think>{% endif %}', '<think></think>'],
    ['<think>{% if not enable_thinking | default(false) %}</think>{% endif %}', '<think></think>'],
  ])('%s does not reason', (ending, expected) => {
    const template = endingIn(ending);
    const turn = turnOf(template, SCHEMAS);
    expect(turn.prompt.split('<|assistant|>')[1]).toBe(expected);
    expect(acceptsText(turn.automaton, '<think>Hm.</think>Yes.')).toBe(false);
    expect(read(turn, 'Yes.')).toMatchObject({ text: 'Yes.', reasoning: '' });
    expect(template.render({ messages: QUESTION })).toBe(turnOf(template, {}, { thinking: true }).prompt);
  });

  test.each([
    ["<think>\n{% if not enable_thinking %}{{- '</think>' -}}{% endif %}", ''],
    ['<think>{% if enable_thinking is false %}</think>{% endif %}', ''],
    ['{% if enable_thinking is false %}<think></think>{% endif %}', '<think>'],
    ['{% if enable_thinking is true %}<think>{% elif enable_thinking is false %}<think></think>{% endif %}', '<think>'],
  ])('%j reasons', (ending, opener) => {
    const turn = turnOf(endingIn(ending), SCHEMAS);
    expect(acceptsText(turn.automaton, `${opener}Hm.</think>Yes.`)).toBe(true);
    expect(read(turn, `${opener}Hm.</think>Yes.`)).toMatchObject({ text: 'Yes.', reasoning: 'Hm.' });
  });
});

describe('markers come from the template', () => {
  const past = (open, close) => ({
    text: `{% if m.reasoning_content %}${open}{{ m.reasoning_content }}${close}{% endif %}{{ m.content }}`,
  });

  test.each([
    [{ ending: '<ifm|think>\n' }, 'Hm.</ifm|think>Yes.'],
    [{ ending: "{{ '<' ~ 'muse>' }}", ...past("{{ '<' ~ 'muse>' }}", "{{ '</' ~ 'muse>' }}") }, 'Hm.</muse>Yes.'],
    [{ ending: '{# </muse> #}<muse>' }, 'Hm.</muse>Yes.'],
    [{ ending: '<muse>{% if enable_thinking is false %}<|done|>{% endif %}' }, 'Hm.<|done|>Yes.'],
    [{ ending: '<think>\nOkay,' }, 'Hm.</think>Yes.'],
    [{ ending: '{% if enable_thinking is false %}<muse></muse>{% endif %}' }, '<muse>Hm.</muse>Yes.'],
    [{ ending: 'My steps:\n', ...past('', '\n[FINAL ANSWER]\n') }, 'Hm.\n[FINAL ANSWER]\nYes.'],
    [past('◁muse▷', '◁/muse▷'), '◁muse▷Hm.◁/muse▷Yes.'],
    [past('<|a|>', '<|b|>'), '<|a|>Hm.<|b|>Yes.'],
    [past('<|lane>aside\n', '<lane|>'), '<|lane>aside\nHm.<lane|>Yes.'],
    [{ text: "{{ m.content.split('</muse>')[-1] }}" }, '<muse>Hm.</muse>Yes.'],
    [
      { tools: 'Think between <|begin_of_thought|> and <|end_of_thought|>.' },
      '<|begin_of_thought|>Hm.<|end_of_thought|>Yes.',
    ],
    [
      { text: "{{ '<answer>' ~ m.content ~ '</answer>' if m.role == 'assistant' else m.content }}" },
      '<think>Hm.</think>\n<answer>Yes.</answer>',
    ],
  ])('%j', (parts, output) => {
    for (const schemas of [{}, SCHEMAS]) {
      const turn = turnOf(templateWith(parts), schemas);
      expect(acceptsText(turn.automaton, output)).toBe(true);
      expect(read(turn, [...output])).toMatchObject({ type: 'answer', reasoning: 'Hm.', text: 'Yes.' });
    }
  });

  test.each([
    '{% for m in messages %}<{{ m.role }}>{{ m.content }}</{{ m.role }}>{% endfor %}{# </assistant> #}<assistant>',
    '{% for m in messages %}<turn>{{ m.content }}</turn>{% endfor %}<turn>',
    '{% for m in messages %}<|start_role|>{{ m.role }}<|end_role|>{{ m.content }}{% endfor %}<|start_role|>assistant<|end_role|>',
    '{{ messages[-1].content }}<|assistant|>',
  ])("a turn's header is not taken for one: %s", (source) => {
    expect(read(turnOf(parseTemplate(source), {}), 'Yes.')).toMatchObject({ text: 'Yes.', reasoning: '' });
  });
});

describe('the mask', () => {
  const { vocabulary, idOf } = byteVocabulary({ special: ['<think>', '</think>', '<|box|>'] });
  const opens = endingIn('<think>');
  const silent = templateWith();

  /** How many tokens a turn has when the mask stops a model that would reason for ever. */
  function lengthOfReasoning(automaton, opener = []) {
    const matcher = createMatcher(automaton, vocabulary);
    let tokens = opener.filter((id) => matcher.accept(id)).length;
    while (tokens < 2000 && matcher.accept(97)) tokens++;
    expect(matcher.accept(idOf('</think>'))).toBe(true);
    return tokens;
  }

  const turns = (thinking) => [
    turnOf(opens, {}, { thinking }),
    turnOf(opens, SCHEMAS, { thinking }),
    turnOf(opens, SCHEMAS, { thinking, refusals: true }),
    createObjectTurn({ template: opens, schema: STRING, messages: QUESTION, thinking }),
  ];

  test('closes a block at 512 tokens, or at half of a smaller room', () => {
    for (const { automaton } of turns()) {
      const fitted = [5000, 101, 1, -3].map(automatonForRoom(automaton));
      expect([automaton, ...fitted].map((each) => lengthOfReasoning(each))).toEqual([512, 512, 50, 0, 0]);
    }
  });

  test.each([{}, SCHEMAS])('closes a block that the template never mentions', (schemas) => {
    expect(lengthOfReasoning(turnOf(silent, schemas).automaton, [idOf('<think>')])).toBe(512);
  });

  test.each([
    [true, 2000],
    [{ budget: 512 }, 512],
    [{ budget: 700 }, 700],
  ])('leaves `thinking: %j` as it is, whatever the room', (thinking, length) => {
    for (const { automaton } of turns(thinking)) {
      expect(automatonForRoom(automaton)).toBeUndefined();
      if (!automaton.open || thinking !== true) expect(lengthOfReasoning(automaton)).toBe(length);
    }
  });

  test.each([opens, silent])('admits no block with thinking off, in a chat with no tools', (template) => {
    const { automaton } = turnOf(template, {}, { thinking: false });
    const texts = ['<think>Hm.</think>Yes.', '\n<think>', 'Yes, <think> is a tag.'];
    expect(texts.map((text) => acceptsText(automaton, text))).toEqual([false, false, true]);
    expect(createMatcher(automaton, vocabulary).allows(idOf('<think>'))).toBe(false);
  });

  test.each([undefined, false, true])(
    "lets a plain chat's other control tokens through, with thinking %s",
    (thinking) => {
      expect(createMatcher(turnOf(silent, {}, { thinking }).automaton, vocabulary).allows(idOf('<|box|>'))).toBe(true);
    },
  );
});
