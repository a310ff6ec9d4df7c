import { describe, expect, test } from 'vitest';
import { z } from 'zod';
import { readCases } from '../../bench/calls/cases.js';
import { corpusPath, NO_CORPUS } from '../../scripts/corpus.js';
import { scriptedModel } from '../adapters/test/index.js';
import { ToolmaskError } from '../errors.js';
import { callMessage, resultMessage } from '../plan/testing/turns.js';
import { call, scripted } from '../run/testing/harness.js';
import { relevantTools } from './relevant-tools.js';

const described = (description, input) => ({ description, input, execute: () => 'Done.' });
const TOOLS = {
  help: described('Explain the app.'),
  listInvoices: described('List what customers owe.'),
  refund_payment: described('Give money back.'),
  book_table: described('Reserve a table at a restaurant, such as one in Paris.'),
  play: described('Start music.', z.object({ what: z.object({ genre: z.enum(['jazz', 'folk']) }) })),
  'calendar.add': described('Schedule a meeting.'),
  get_weather: described('The forecast for a city.'),
  send_email: described('Write to someone.'),
  tianqi: described('查询汇率'),
  racun: described('Plaćanje računa'),
};

const user = (content) => ({ role: 'user', content });
const ANSWER = { role: 'assistant', content: 'Here.' };
const used = (name) => [callMessage(['1', name, {}]), resultMessage('1', 'Done.')];
const offered = async (select, ...messages) => Object.keys(await select({ messages: messages.flat() }));

test.each([
  ['Show my invoice', 'listInvoices'],
  ['Is the payment refundable?', 'refund_payment'],
  ['Some JAZZ, please', 'play'],
  ['Scheduling two meetings', 'calendar.add'],
  ['Whats the wether', 'get_weather'],
  ['今天的汇率是多少', 'tianqi'],
  ['placanje', 'racun'],
  [[{ type: 'text', text: 'Email Ana' }], 'send_email'],
  [`${'Lorem ipsum dolor. '.repeat(50_000)}Email this to Ana.`, 'send_email'],
])('finds the tool for request %#', async (content, name) => {
  expect(await offered(relevantTools(TOOLS, { limit: 1 }), user(content))).toEqual([name]);
});

test.each([
  ['fill form 1099', 'form_1099'],
  ['youtube cats', 'find_video'],
  ['YouTube cats', 'find_video'],
  ['오늘 날씨는 어때?', 'nalssi'],
])('finds the tool for "%s"', async (content, name) => {
  const tools = {
    absent: undefined,
    form_1040: described('Fill a form.'),
    form_1099: described('Fill a form.'),
    find_video: described('Search YouTube.'),
    nalssi: described('날씨 조회'),
  };
  expect(await offered(relevantTools(tools, { limit: 1 }), user(content))).toEqual([name]);
});

test.each([
  ['покажи счета', 'Список счетов'],
  ['أريد الفاتورة', 'عرض فاتورة'],
  ['תראה את החשבון', 'הצגת חשבון'],
  ['πού είναι οι παραγγελίες', 'Κατάσταση παραγγελίας'],
  ['मेरी किताबें दिखाओ', 'किताब खोजें'],
  ['faturalarım nerede', 'Fatura listesi'],
  ["montre l'agenda", 'Ouvre les agendas'],
  ['meine Rechnungen', 'Zeigt eine Rechnung'],
  ['วันนี้อากาศเป็นอย่างไร', 'พยากรณ์อากาศ'],
  ['タイマーをかけて', 'タイマー設定'],
])('"%s" finds "%s" under another ending or article', async (content, description) => {
  const tools = { ...TOOLS, wanted: described(description) };
  expect(await offered(relevantTools(tools, { limit: 1 }), user(content))).toEqual(['wanted']);
});

test('a tool is found by its examples', async () => {
  const tools = { ...TOOLS, get_weather: { ...TOOLS.get_weather, examples: ['do I need an umbrella'] } };
  expect(await offered(relevantTools(tools, { limit: 1 }), user('Umbrellas today?'))).toEqual(['get_weather']);
});

test('offers `always` within the limit, then the tools in their own order, and all of a few', async () => {
  const select = relevantTools(TOOLS, { limit: 3, always: ['racun'] });
  expect(await offered(select, user('Email the invoices'))).toEqual(['racun', 'listInvoices', 'send_email']);
  expect(await offered(select)).toEqual(['racun', 'help', 'listInvoices']);
  expect(await relevantTools(TOOLS, { limit: 10 })({ messages: [user('Hi')] })).toEqual(TOOLS);
});

test('a poor fit takes a free place only for a word that no better tool has', async () => {
  const select = relevantTools(TOOLS, { limit: 8 });
  const request = 'Book a table at a restaurant in Paris';
  expect(await offered(select, user(request))).toEqual(['book_table']);
  expect(await offered(select, user(`${request}, and email Ana`))).toEqual(['book_table', 'send_email']);

  const withTwin = relevantTools({ ...TOOLS, sort_table: described('Sort rows.') }, { limit: 8 });
  expect(await offered(withTwin, user(request))).toEqual(['book_table']);
  expect(await offered(withTwin, user('A table, please'))).toHaveLength(8);
});

describe('over a conversation', () => {
  const start = [user('Email me the weather forecast'), ...used('get_weather'), ANSWER];

  test.each(['Thanks, that is great!', 'Now send it to Ana', 'And the weather tomorrow?'])(
    'the offer stays the same after "%s", and after a reload',
    async (next) => {
      const select = relevantTools(TOOLS, { limit: 3 });
      const before = await offered(select, start[0]);
      expect(await offered(select, start, user(next))).toEqual(before);
      expect(await offered(relevantTools(TOOLS, { limit: 3 }), structuredClone(start), user(next))).toEqual(before);
    },
  );

  test('a new subject brings its tool, and the one last used stays', async () => {
    const select = relevantTools(TOOLS, { limit: 2 });
    expect(await offered(select, start, user('And in Paris?'))).toEqual(['book_table', 'get_weather']);
  });

  test('a short offer stays for thanks, and grows for a tool that is asked for in passing', async () => {
    const select = relevantTools(TOOLS, { limit: 8 });
    const booked = [user('Book a table at a restaurant'), ...used('book_table'), ANSWER];
    expect(await offered(select, booked, user('Thanks!'))).toEqual(['book_table']);
    const next = user('Book a table at a restaurant for Friday too, and email Ana');
    expect(await offered(select, booked, next)).toEqual(['book_table', 'send_email']);
  });

  test('a call does not move its tool in the offer', async () => {
    const select = relevantTools(TOOLS, { limit: 3 });
    const before = await offered(select, start[0]);
    expect(await offered(select, start[0], used(before.at(-1)))).toEqual(before);
  });

  test('every tool that the run has used stays', async () => {
    const select = relevantTools(TOOLS, { limit: 2 });
    const run = [user('Play jazz'), ...used('racun'), ...used('gone')];
    expect(await offered(select, run)).toEqual(['play', 'racun']);
    expect(await offered(select, run, used('help'), used('tianqi'))).toEqual(['help', 'tianqi', 'racun']);
  });

  test("each prompt of a chat starts with the one before it, and holds only what's offered", async () => {
    const { model, prompts } = scripted([call('get_weather'), 'Sunny.', 'You are welcome.']);
    const chat = model.chat({ tools: relevantTools(TOOLS, { limit: 2 }) });
    expect((await chat.send('How is the weather?').result).calls[0].output).toBe('Done.');
    await chat.send('Thanks!').result;
    expect(prompts[2].startsWith(prompts[0])).toBe(true);
    expect(prompts[2]).not.toContain('send_email');
  });
});

describe('with an embedder', () => {
  /** Its one notion is whether a text is about the weather. It takes short texts only. */
  function weatherEmbedder() {
    const texts = [];
    async function embed(batch) {
      if (batch.some((text) => text.length > 200)) throw new ToolmaskError('context-overflow', 'Too long.');
      texts.push(...batch);
      return batch.map((text) => Float32Array.from(/umbrella|forecast/.test(text) ? [1, 0] : [0, 1]));
    }
    return { texts, embed };
  }

  test('a tool is found with no word in common, and no text is embedded twice', async () => {
    const embedder = weatherEmbedder();
    const select = relevantTools(TOOLS, { limit: 1, embedder });
    const question = user(`${'Hm. '.repeat(500)}Do I need an umbrella?`);
    expect(await offered(select, question)).toEqual(['get_weather']);
    expect(await offered(select, question, used('get_weather'), ANSWER, user('Thanks'))).toEqual(['get_weather']);
    expect(new Set(embedder.texts).size).toBe(embedder.texts.length);
  });

  test('a chat that is stopped stops its embedding, and no other chat’s', async () => {
    const { embed } = weatherEmbedder();
    const signals = [];
    const embedder = {
      async embed(texts, { signal }) {
        if (signals.push(signal) === 2) chats[0].stop();
        await new Promise((resolve) => setTimeout(resolve));
        signal.throwIfAborted();
        return embed(texts);
      },
    };
    const tools = relevantTools(TOOLS, { limit: 1, embedder });
    const chats = [1, 2].map(() => scriptedModel(['No.']).chat({ tools }));
    const results = await Promise.all(chats.map((chat) => chat.send('An umbrella?').result));
    expect(results.map(({ status }) => status)).toEqual(['aborted', 'answered']);
    expect(signals.slice(0, 2).map(({ aborted }) => aborted)).toEqual([true, false]);
  });

  test('examples are embedded too, and every text gets its prefix', async () => {
    const embedder = weatherEmbedder();
    const tools = { help: TOOLS.help, sky: { examples: ['hello', 'the forecast'] } };
    const prefixes = { query: 'query: ', document: 'passage: ' };
    expect(await offered(relevantTools(tools, { limit: 1, embedder, prefixes }), user('An umbrella?'))).toEqual([
      'sky',
    ]);
    expect(embedder.texts.pop()).toBe('query: An umbrella?');
    expect(embedder.texts.filter((text) => !text.startsWith('passage: '))).toEqual([]);
  });

  test('a failure is not remembered', async () => {
    const { embed } = weatherEmbedder();
    const embedder = { embed: () => Promise.reject(new Error('Busy')) };
    const select = relevantTools(TOOLS, { limit: 1, embedder });
    await expect(offered(select, user('An umbrella?'))).rejects.toThrow('Busy');
    embedder.embed = embed;
    expect(await offered(select, user('An umbrella?'))).toEqual(['get_weather']);
  });
});

test.each([
  [TOOLS, undefined, /needs a `limit`/],
  [TOOLS, { limit: 0 }, /whole number from 1/],
  [TOOLS, { limit: 2, embeder: {} }, /Did you mean `embedder`/],
  [TOOLS, { limit: 2, embedder: Promise.resolve() }, /await loadEmbedder/],
  [TOOLS, { limit: 2, always: ['send_mail'] }, /Did you mean "send_email"/],
  [TOOLS, { limit: 2, prefixes: { query: 'query: ' } }, /for an `embedder`/],
  [TOOLS, { limit: 1, always: ['help', 'play'] }, /Raise it/],
  [Promise.resolve(TOOLS), { limit: 2 }, /await it/],
  [{ odd: { handler() {} } }, { limit: 2 }, /"odd".*`execute`/],
])('bad arguments are refused: %#', (tools, options, advice) => {
  expect(() => relevantTools(tools, options)).toThrow(advice);
});

test("among all the leaderboard's tools, 8 hold the needed ones for 97% of its questions", async ({ skip }) => {
  const path = corpusPath('bfcl', 'cases.jsonl');
  skip(!path, NO_CORPUS);
  const cases = readCases(path);
  const definitions = cases.flatMap(({ tools }) => tools);
  const tools = Object.fromEntries(
    definitions.map(({ name, description, parameters }) => [name, { description, input: parameters }]),
  );
  const select = relevantTools(tools, { limit: 8 });
  // The search's settings may be tuned on the questions with even numbers only.
  const halves = [[], []];
  for (const { id, question, expected } of cases.filter(({ expected }) => expected.length > 0)) {
    const names = await offered(select, user(question));
    halves[Number(id.at(-1)) % 2].push(expected.every(({ name }) => names.includes(name)));
  }
  const found = (half) => half.filter(Boolean).length;
  const [even, odd] = halves.map((half) => `${found(half)} of ${half.length}`);
  console.log(`Recall at 8 among ${Object.keys(tools).length} tools: even ${even}, odd ${odd}.`);
  expect(found(halves.flat()) / halves.flat().length).toBeGreaterThanOrEqual(0.97);
});
