import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { tool } from '../../plan/tools/tool.js';
import { call, collect, ofType, results, scripted } from '../testing/harness.js';

const rowsOf = (count) => Array.from({ length: count }, (_, id) => ({ id }));
const tools = { list: tool({ input: { type: 'object' }, execute: ({ count }) => rowsOf(count) }) };
const list = (count) => call('list', { count });
const exchanges = (count) =>
  Array.from({ length: count }, (_, i) => [
    { role: 'user', content: `Question ${i}.` },
    { role: 'assistant', content: `Answer ${i}.` },
  ]).flat();

async function send(replies, options) {
  const { model, prompts } = scripted(replies, { contextSize: 4000 });
  const chat = model.chat({ tools, ...options });
  const run = chat.send('List');
  const events = await collect(run);
  return { model, chat, prompts, events, shortened: ofType(events, 'shortened'), ...(await run.result) };
}

describe('a result that does not fit', () => {
  test('is shortened in the prompt alone, once, and the talk before it stays', async () => {
    const { chat, prompts, shortened, calls, status } = await send([list(900), 'Many.', 'Yes.'], {
      messages: exchanges(3),
    });
    const whole = JSON.stringify(rowsOf(900));
    expect([status, calls[0].output, results(chat)]).toEqual(['answered', rowsOf(900), [whole]]);
    expect(prompts[1]).toMatch(
      /Question 0\..*\{"id":\d+\},"\[Too long to show: \d+ of 900 items are left out\]",.*:899\}\]/s,
    );
    const shown = prompts[1].match(/\[\{"id":0\}.*\}\]/)[0].length;
    expect(shortened).toEqual([
      { type: 'shortened', id: calls[0].id, name: 'list', index: 8, shown, total: whole.length },
    ]);
    expect((await chat.countTokens()).total).toBeLessThan(3000);

    chat.messages = structuredClone(chat.messages);
    expect(ofType(await collect(chat.send('Sure?')), 'shortened')).toEqual([]);
    expect(prompts[2].startsWith(prompts[1])).toBe(true);
  });

  test('does not hide earlier talk after a reload', async () => {
    const { model, chat, prompts } = await send([list(900), 'Many.', 'Yes.'], { messages: exchanges(1) });
    await model.chat({ tools, messages: [...chat.messages, ...exchanges(2)] }).send('Last').result;
    expect(prompts[2]).toMatch(/Question 0\..*of 900 items.*Last/s);
  });

  test('leaves a short result beside it whole', async () => {
    const { prompts, shortened } = await send([list(900) + list(20) + list(800), 'Many.']);
    expect(shortened.map(({ index }) => index)).toEqual([2, 4]);
    expect(prompts[1]).toContain(JSON.stringify(rowsOf(20)));
  });

  test("fails under overflow: 'fail', with an error that names it", async () => {
    const { error, calls } = await send([list(20) + list(900)], { overflow: 'fail' });
    expect(error).toMatchObject({ code: 'context-overflow', tool: 'list' });
    expect(error.message).toContain(`"list" (call ${calls[1].id})`);
  });
});

describe('a result that fits', () => {
  test.each([0, 30])('stays whole, with %i exchanges before it, of which the last stays too', async (earlier) => {
    const { prompts, shortened } = await send([list(270), 'Many.'], { messages: exchanges(earlier) });
    expect(shortened).toEqual([]);
    expect(prompts[1]).toContain(JSON.stringify(rowsOf(270)));
    expect(prompts[1].includes('Answer 29.')).toBe(earlier > 0);
  });

  test('is shortened if it would push out all earlier talk', async () => {
    const messages = [{ role: 'user', content: `My name is Ana. ${'So. '.repeat(200)}` }, exchanges(1)[1]];
    const { prompts, shortened } = await send([list(270), 'Many.'], { messages });
    expect(shortened).toHaveLength(1);
    expect(prompts[1]).toContain('My name is Ana.');
  });

  test('is shortened if the reply then runs out of room', async () => {
    const essay = rowsOf(250)
      .map(({ id }) => id)
      .join(' ');
    const { text, shortened } = await send([list(280), essay, essay]);
    expect([text, shortened.length]).toEqual([essay, 1]);
  });
});

test('no run of results ends a conversation, or hides the exchange before', async () => {
  const counts = fc.array(fc.constantFrom(1, 60, 150, 270, 2000), { minLength: 1, maxLength: 2 });
  const check = async (script) => {
    const replies = script.flatMap((turns) => [
      ...turns.map((turn, at) => turn.map((count) => list(count + at)).join('')),
      'Done.',
    ]);
    const { model, prompts } = scripted(replies, { contextSize: 6000 });
    const chat = model.chat({ tools });
    for (const index of script.keys()) {
      expect((await chat.send(`Question ${index}.`).result).status).toBe('answered');
      expect(prompts.at(-1)).toContain(`Question ${Math.max(index - 1, 0)}.`);
    }
  };
  const script = fc.array(fc.array(counts, { maxLength: 2 }), { minLength: 2, maxLength: 4 });
  await fc.assert(fc.asyncProperty(script, check), { seed: 1, numRuns: 25 });
});

describe('a finished turn of calls', () => {
  const text = (at) =>
    rowsOf(190)
      .map(({ id }) => id + at)
      .join(' ');
  const saving = () => {
    const saved = [];
    return { saved, tools: { save: tool({ input: { type: 'object' }, execute: (input) => saved.push(input.text) }) } };
  };

  test.each([
    ['arguments', (at) => call('save', { text: text(at), at })],
    ['words', (at) => text(at) + call('save', { text: text(at).slice(0, 9), at })],
  ])('has its %s shortened in the prompt alone', async (_, turn) => {
    const { saved, tools } = saving();
    const turns = [0, 1, 2, 3, 4, 5, 6];
    const reply = () => (saved.length < turns.length ? turn(saved.length) : 'Saved.');
    const { status, chat, prompts, shortened } = await send(reply, { tools });
    expect([status, saved.length]).toEqual(['answered', turns.length]);
    expect(JSON.stringify(chat.messages)).not.toContain('left out');
    for (const at of turns) expect(prompts.at(-1)).toContain(`"at": ${at}}`);
    expect(shortened[0]).toMatchObject({ name: 'save', index: 1 });
  });
});

describe('a history that has overflowed', () => {
  const annotated = (messages) => messages.map((message) => ({ ...message, metadata: { seen: true } }));

  test('gives the same prompts if it is reloaded, put aside or annotated between any two messages', async () => {
    const promptsOf = async (counts, reopen) => {
      const replies = counts.flatMap((count) => (count ? [list(count), 'Done.'] : ['Nothing to list. '.repeat(9)]));
      const { model, prompts } = scripted(replies, { contextSize: 3000 });
      let chat = model.chat({ tools });
      for (const index of counts.keys()) {
        await chat.send(`Question ${index}.`).result;
        chat = reopen(chat, model);
      }
      return prompts;
    };
    const assign = (chat, ...lists) => lists.reduce((_, messages) => Object.assign(chat, { messages }), chat);
    const check = async (counts) => {
      const expected = await promptsOf(counts, (chat) => chat);
      expect(expected.at(-1)).not.toContain('Question 0.');
      const copy = (chat) => JSON.parse(JSON.stringify(chat.messages));
      expect(await promptsOf(counts, (chat, model) => model.chat({ tools, messages: copy(chat) }))).toEqual(expected);
      expect(await promptsOf(counts, (chat) => assign(chat, [], copy(chat)))).toEqual(expected);
      expect(await promptsOf(counts, (chat) => assign(chat, annotated(chat.messages)))).toEqual(expected);
    };
    const counts = fc.array(fc.constantFrom(0, 0, 20, 90, 900), { minLength: 14, maxLength: 14 });
    await fc.assert(fc.asyncProperty(counts, check), { seed: 1, numRuns: 4 });
  });

  test('is shown whole to a model with a larger context', async () => {
    const { chat } = await send([list(900), 'Many.'], { messages: exchanges(60) });
    const { model, prompts } = scripted(['Yes.']);
    await model.chat({ tools, messages: chat.messages }).send('Sure?').result;
    expect(prompts[0]).toContain('Question 0.');
    expect(prompts[0]).not.toContain('left out');
  });
});

describe('toModelOutput', () => {
  const secret = { name: 'Ana', password: 'hunter2' };
  const toModelOutput = async ({ name }) => ({ name });

  test('is what the model and the history get, while the app gets the whole output', async () => {
    const who = tool({ execute: () => secret, toModelOutput });
    const { chat, prompts, events, calls } = await send([call('who'), 'Ana.'], { tools: { who } });
    expect([calls[0].output, ofType(events, 'result')[0].output]).toEqual([secret, secret]);
    expect(results(chat)).toEqual(['{"name":"Ana"}']);
    expect(prompts[1]).not.toContain('hunter2');
  });

  test("applies to the app's answer", async () => {
    const { chat } = await send([call('who'), 'Ana.'], { tools: { who: tool({ toModelOutput }) } });
    expect((await chat.answer(chat.pending.id, secret).result).calls[0].output).toBe(secret);
    expect(results(chat)).toEqual(['{"name":"Ana"}']);
  });

  test('shows nothing of the output if it throws', async () => {
    const who = tool({ execute: () => secret, toModelOutput: ({ rows }) => rows.length });
    const { chat, calls } = await send([call('who'), 'Hm.'], { tools: { who } });
    expect(calls[0].error.code).toBe('tool-failed');
    expect(results(chat)).toEqual([expect.stringMatching(/^Error: The tool ran, but its `toModelOutput` threw/)]);
  });
});
