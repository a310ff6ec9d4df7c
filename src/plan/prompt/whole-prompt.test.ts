import { readdirSync, readFileSync } from 'node:fs';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import { corpusPath, NO_CORPUS } from '../../../scripts/corpus.js';
import { parseTemplate } from '../../formats/parse-template.js';
import { IMAGE } from '../../template/testing/conversations.js';
import { compilePlan } from '../plan.js';
import { LOSSY_SOURCES } from '../testing/templates.js';
import { callMessage, object, resultMessage } from '../testing/turns.js';

/**
 * Draws tools and a conversation. Every field, choice, description and text is a word of its own, listed in `words`,
 * so that no other part of the prompt can stand in for one that was lost.
 */
function drawCase(generate) {
  const words = [];
  const word = () => words[words.push(`w${words.length}w`) - 1];
  const number = () => Number(words[words.push(String(770_000 + words.length)) - 1]);
  const below = (limit) => generate(fc.nat, limit - 1);
  const either = (...makers) => makers[below(makers.length)]();
  const some = (make, most = 3) => Array.from({ length: 1 + below(most) }, make);

  function drawTool() {
    const $defs = {};
    const refer = (schema) => {
      const name = `Model${Object.keys($defs).length}`;
      $defs[name] = schema;
      return { $ref: `#/$defs/${name}` };
    };
    const described = (schema) => (below(2) && !schema.description ? { ...schema, description: word() } : schema);
    const fields = (depth) => object(Object.fromEntries(some(() => [word(), described(value(depth + 1))], 2)), []);
    const leaves = [
      () => ({ type: 'string' }),
      () => ({ type: 'string', enum: some(word) }),
      () => ({ enum: some(word) }),
      () => ({ type: 'integer', enum: some(number) }),
      () => ({ const: word() }),
      () => ({ type: 'string', pattern: word() }),
      () => ({ type: 'string', format: word() }),
      () => ({ type: ['string', 'null'], enum: [word(), null] }),
    ];
    const containers = (depth) => [
      () => fields(depth),
      () => ({ type: 'array', items: described(value(depth + 1)) }),
      () => ({ type: 'array', prefixItems: some(() => value(depth + 1), 2) }),
      () => ({ type: 'object', additionalProperties: value(depth + 1) }),
      () => refer(described(value(depth + 1))),
      () => ({ anyOf: [value(depth + 1), { type: 'null' }], default: null }),
      () => ({ anyOf: some(() => described(value(depth + 1))) }),
      () => ({ oneOf: [{ const: word() }, described({ const: word() })] }),
      () => ({ allOf: some(() => fields(depth), 2) }),
      () => {
        const node = fields(depth);
        const reference = refer(node);
        node.properties[word()] = { type: 'array', items: reference };
        return reference;
      },
    ];
    const value = (depth) => either(...leaves, ...(depth < 3 ? containers(depth) : []));
    const root = either(
      () => fields(0),
      () => described(fields(0)),
      () => object({ type: { type: 'string', description: word() }, description: { type: 'string', enum: [word()] } }),
      () => ({ type: 'object', anyOf: [fields(1), fields(1)] }),
    );
    return [word(), { description: word(), input: Object.keys($defs).length > 0 ? { ...root, $defs } : root }];
  }

  const tools = Object.fromEntries(some(drawTool, 2));
  const part = () => ({ type: 'text', text: word() });
  const content = () =>
    either(
      word,
      () => `${word()} "é"\n${word()}`,
      () => some(part),
    );
  let callCount = 0;
  function drawCalls() {
    const input = () =>
      either(
        () => ({ a: word() }),
        () => ({ a: [word()], b: { c: word(), d: number() } }),
      );
    const calls = some(() => [`call_${callCount++}`, Object.keys(tools)[0], input()]);
    const results = calls.map(([id]) =>
      resultMessage(
        id,
        either(content, () => JSON.stringify({ [word()]: number() })),
      ),
    );
    return [{ ...callMessage(...calls), content: either(word, () => null) }, ...results];
  }
  const user = () => ({ role: 'user', content: either(content, () => [part(), IMAGE]) });
  const system = () => ({
    role: either(
      () => 'system',
      () => 'developer',
    ),
    content: content(),
  });
  const answer = () => ({ role: 'assistant', content: content(), reasoning_content: below(2) ? 'Hm.' : undefined });
  const middle = some(() => either(user, answer, answer, drawCalls, drawCalls, system), 5);
  const messages = [below(3) ? system() : [], user(), middle, either(user, drawCalls)].flat(2);
  return { tools, messages, words };
}

function expectWholePrompts(sources, numRuns) {
  const templates = Object.entries(sources).map(([name, source]) => ({
    name,
    template: parseTemplate(source, { bosToken: '<s>', eosToken: '</s>' }),
  }));
  for (const [seed, { name, template }] of templates.entries()) {
    const holdsEverything = (generate) => {
      const { tools, messages, words } = drawCase(generate);
      const { prompt, images } = compilePlan({ template, tools }).createTurn({ messages });
      const lost = words.filter((word) => !prompt.includes(word));
      expect(lost, `${name}: ${JSON.stringify({ tools, messages })}\n${prompt}`).toEqual([]);
      const given = messages.filter(({ content }) => Array.isArray(content) && content.includes(IMAGE)).length;
      expect([images.length, prompt.split('<__media__>').length - 1], name).toEqual([given, given]);
    };
    fc.assert(fc.property(fc.gen(), holdsEverything), { seed, numRuns, unbiased: true, endOnFailure: true });
  }
}

test('a template that loses things still gives a prompt with every text, field, choice and description', () => {
  expectWholePrompts(LOSSY_SOURCES, 10);
});

test('so does every real template', { timeout: 120_000 }, ({ skip }) => {
  const folder = corpusPath('templates', 'templates');
  skip(!folder, NO_CORPUS);
  const files = readdirSync(folder).sort();
  expectWholePrompts(Object.fromEntries(files.map((file) => [file, readFileSync(`${folder}/${file}`, 'utf8')])), 3);
});
