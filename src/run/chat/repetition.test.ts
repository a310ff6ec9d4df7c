import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { acceptsText } from '../../mask/testing/walk.js';
import { compilePlan } from '../../plan/plan.js';
import { call, collect, never, ofType, scripted } from '../testing/harness.js';

const OPEN = { type: 'object' };

function paying(replies, { result = () => 'paid', ...fields } = {}) {
  const paid = [];
  const harness = scripted(replies);
  const tools = { pay: { input: OPEN, execute: (input) => result(paid.push(input)), ...fields } };
  return { ...harness, paid, tools, chat: harness.model.chat({ tools }) };
}

const fail = () => Promise.reject(new Error('No funds'));

describe('a turn that repeats the last two', () => {
  const pay = call('pay', { to: 'Ana', sum: 5 });

  test.each(['Go forward 3 slides', 'Geh drei Folien weiter', '往前翻三页'])('runs after "%s"', async (request) => {
    const { chat, paid } = paying([pay, pay, pay, 'Done.'], { result() {} });
    expect([(await chat.send(request).result).status, paid.length]).toEqual(['answered', 3]);
  });

  test('fails the run as a loop if that never ends', async () => {
    const { chat, paid } = paying(() => pay);
    const { error } = await chat.send('Pay Ana', { maxTurns: 4 }).result;
    expect([error.code, error.tool, paid.length]).toEqual(['repetition', 'pay', 4]);
  });

  test('does not run if they failed alike, and the model is told and must answer', async () => {
    const replies = [pay, pay, call('pay', { sum: 5, to: 'Ana' }), 'Sorry.'];
    const { chat, paid, turns, prompts } = paying(replies, { result: fail });
    const run = chat.send('Pay Ana');
    const { status, text, calls } = await run.result;
    expect([status, text, paid.length]).toEqual(['answered', 'Sorry.', 2]);
    expect(calls.map(({ error }) => error.code)).toEqual(['tool-failed', 'tool-failed', 'repetition']);
    expect(ofType(await collect(run), 'call-start')).toHaveLength(2);
    expect(prompts[3]).toContain('did not run');
    expect(turns.map(({ automaton }) => acceptsText(automaton, pay))).toEqual([true, true, true, false]);
  });

  test('is told by its calls in any order', async () => {
    const other = call('pay', { to: 'Ivo' });
    const { chat, paid } = paying([pay + other, other + pay, pay + other, 'Sorry.'], { result: fail });
    await chat.send('Pay both').result;
    expect(paid).toHaveLength(4);
  });

  test('is not put to the user, even after a reload', async () => {
    const { model, tools, paid, ...first } = paying([pay, pay, pay, 'Sorry.'], { needsApproval: true, result: fail });
    let { chat } = first;
    await chat.send('Pay Ana').result;
    await chat.approve(chat.pending.id).result;
    chat = model.chat({ tools, messages: structuredClone(chat.messages) });
    const { status } = await chat.approve(chat.pending.id).result;
    expect([status, paid.length]).toEqual(['answered', 2]);
  });

  test('stays stopped if the run goes on with a call demanded', async () => {
    const { chat, paid } = paying([pay, pay, pay, pay, 'Sorry.'], { result: fail });
    await chat.send('Pay Ana', { maxTurns: 3 }).result;
    const { status } = await chat.send(null, { toolChoice: 'required' }).result;
    expect([status, paid.length]).toEqual(['answered', 2]);
  });

  test.each([
    ['the errors differ', [pay, pay, pay, pay], (count) => Promise.reject(new Error(`Try ${count}`))],
    ['the inputs differ', [pay, pay, call('pay', { to: 'Ana', sum: 6 }), pay], fail],
  ])('runs where %s', async (_, replies, result) => {
    const { chat, paid } = paying([...replies, 'Sorry.'], { result });
    await chat.send('Pay').result;
    expect(paid).toHaveLength(4);
  });

  test('runs where the user has asked again', async () => {
    const { chat, paid } = paying([pay, pay, 'Sorry.', pay, 'Sorry.'], { result: fail });
    await chat.send('Pay').result;
    await chat.send('Once more').result;
    expect(paid).toHaveLength(3);
  });
});

describe('identical calls in one turn', () => {
  const pay = call('pay', { to: 'Ana' });

  test.each([
    ['Roll the die 7 times', 7],
    ['Lance le dé douze fois', 12],
    ['ارمِ النرد ٦٠ مرة', 60],
  ])('all run after "%s"', async (request, times) => {
    const { chat, paid } = paying([Array(times).fill(pay), 'Done.']);
    await chat.send(request).result;
    expect(paid).toHaveLength(times);
  });

  test('are cut off and tried again when they never end', async () => {
    const endless = [...Array(50).fill(pay), never];
    const { chat, paid, prompts } = paying([endless, pay, 'Paid.', endless]);
    expect((await chat.send('Pay').result).status).toBe('answered');
    expect(prompts[1]).toContain('repeating itself');
    expect((await chat.send('Pay', { maxRetries: 0 }).result).error.code).toBe('repetition');
    expect(paid).toHaveLength(1);
  });
});

describe('text', () => {
  const inPieces = (text) => text.match(/.{1,5}/gs);
  const lines = (count, line) => Array.from({ length: count }, (_, index) => line(index)).join('\n');
  const reply = (text, prompt = 'Go on.', options = {}) =>
    scripted([inPieces(text)], options)
      .model.chat()
      .send(prompt, options.send).result;

  test('that repeats any piece ends early, and the error names the piece', async () => {
    const piece = fc.string({ minLength: 1, maxLength: 700, size: 'max', unit: fc.constantFrom(...'ab .\n') });
    const endsEarly = async (start, unit) => {
      const { error, usage } = await reply(start + unit.repeat(20_000 / unit.length));
      expect(error.code).toBe('repetition');
      expect(usage.generatedTokens).toBeLessThan(start.length + 4400);
    };
    await fc.assert(fc.asyncProperty(piece, piece, endsEarly), { seed: 1, numRuns: 25 });
    const { error, text } = await reply(`Sure: ${'I am sorry. '.repeat(500)}`);
    expect(error.message).toMatch(/repeating itself: it wrote " I am sorry\." \d+ times/);
    expect(text).toMatch(/^Sure: I am/);
  });

  test('that repeats until a small context is full is not blamed on the context', async () => {
    const { error } = await reply('It is what it is, and that is that. '.repeat(99), 'Go on.', { contextSize: 800 });
    expect(error.code).toBe('repetition');
  });

  test.each([
    ['a table', `|${'-'.repeat(200)}|\n${lines(300, (row) => `| ${row} | yes | no | n/a | n/a |`)}`],
    ['a blank form', lines(30, () => '|      |      |      |      |      |      |      |')],
    ['a list', lines(500, (index) => `${index}. Do the same again.`)],
    ['code', `const grid = [\n${lines(24, () => `  [${Array(24).fill(0).join(', ')}],`)}\n];`],
    ['a song', lines(8, (verse) => `Verse ${verse}\n${'Row, row, row your boat, gently down the stream\n'.repeat(8)}`)],
    ['a count in digits', 'I will not talk in class.\n'.repeat(500), 'Write "I will not talk in class" 500 times.'],
    ['a count in words', 'I will not talk in class.\n'.repeat(100), 'Write it a hundred times.'],
    ['a count in German', 'Ich soll nicht schwatzen.\n'.repeat(100), 'Schreib das hundertmal.'],
    ['a count in other digits', 'मैं नहीं बोलूँगा।\n'.repeat(400), 'इसे ४०० बार लिखो'],
    ['a grouped count', 'Nie wieder.\n'.repeat(1000), 'Schreib es 1.000 Mal.'],
    ['a piece that the request holds', '我上课不说话。\n'.repeat(500), '把“我上课不说话”写五百遍'],
    [
      'a sentence of the request',
      'Ich soll nicht schwatzen.\n'.repeat(300),
      'Dreihundertmal: Ich soll nicht schwatzen',
    ],
    ['a copy', 'ACGT'.repeat(900), `Copy this: ${'ACGT'.repeat(900)}`],
  ])('is let through in %s', async (_, text, prompt) => {
    expect((await reply(text, prompt)).status).toBe('answered');
  });

  test('that repeats a word of the request ends early', async () => {
    const { error, usage } = await reply(' sea'.repeat(2000), 'Tell me about the sea.');
    expect([error.code, usage.generatedTokens < 1500]).toEqual(['repetition', true]);
  });

  test('that goes far past what was asked for ends', async () => {
    const { error } = await reply('I will not talk in class.\n'.repeat(2000), 'Write it 500 times.');
    expect(error.code).toBe('repetition');
  });

  test('in reasoning is left to the limit on reasoning, where there is one', async () => {
    const text = `<think>${'Wait, no. '.repeat(200)}</think>Yes.`;
    expect((await reply(text)).text).toBe('Yes.');
    expect((await reply(text, 'Go on.', { send: { thinking: true } })).error.code).toBe('repetition');
  });

  test('in an object rejects, unless the schema asks for that much', async () => {
    const zeros = inPieces(JSON.stringify(Array(2000).fill(0)));
    const generate = (schema) => scripted([zeros]).model.generateObject({ schema, prompt: 'Go on.' });
    await expect(generate({ type: 'array' })).rejects.toMatchObject({ code: 'repetition' });
    expect((await generate({ type: 'array', minItems: 2000 })).object).toHaveLength(2000);
  });

  test('in a turn of an app’s own loop is cut off, with the error in the result', async () => {
    const { model } = scripted([inPieces('la '.repeat(5000))]);
    const turn = compilePlan({ template: model.template }).createTurn({
      messages: [{ role: 'user', content: 'Sing' }],
    });
    expect(await model.generate(turn).result).toMatchObject({ finish: 'length', error: { code: 'repetition' } });
  });
});
