import { readdirSync, readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { corpusPath, NO_CORPUS } from '../../scripts/corpus.js';
import { renderParts } from '../template/template.js';
import {
  assistant,
  calling,
  controls,
  definition,
  IMAGE,
  joined,
  literals,
  result,
  system,
  textParts,
  user,
} from '../template/testing/conversations.js';
import { parseTemplate } from './parse-template.js';
import serverDifferences from './testing/server-differences.json';

const read = (...path) => readFileSync(corpusPath('templates', ...path), 'utf8');
const recorded = (name) => JSON.parse(read(name));
const load = (name, options) => parseTemplate(read('templates', name), options);
const everyName = () => readdirSync(corpusPath('templates', 'templates'));

const corpusTest = (name, body) =>
  test(name, ({ skip }) => {
    skip(!corpusPath(), NO_CORPUS);
    body();
  });

function orNothing(render) {
  try {
    return render();
  } catch (error) {
    expect(error.code).toBe('template-failed');
    return undefined;
  }
}

corpusTest("capabilities are llama.cpp's", () => {
  const pinned = Object.entries(recorded('pinned-caps-7fe450e19.json').templates).filter(([, one]) => one.file_present);
  expect(pinned).toHaveLength(31);
  for (const [name, { caps }] of pinned) {
    expect.soft(load(name).caps, name).toMatchObject({
      systemRole: caps.supports_system_role,
      tools: caps.supports_tools,
      toolCalls: caps.supports_tool_calls,
      parallelToolCalls: caps.supports_parallel_tool_calls,
      stringContent: caps.supports_string_content,
      typedContent: caps.supports_typed_content,
      objectArguments: caps.supports_object_arguments,
    });
  }
});

corpusTest("the pinned prompts are llama-server's", () => {
  const { cases } = recorded('pinned-apply-template.json');
  expect(cases).toHaveLength(16);
  for (const { template, messages, prompt } of cases) {
    expect.soft(load(template, { eosToken: '</s>' }).render({ messages }), template).toBe(prompt);
  }
});

corpusTest("prompts are llama-server b9222's, but for the listed differences", () => {
  const { templates, requests, bos_token, eos_token } = recorded('llama-server-b9222.json');
  const now = new Date(2026, 11, 25);
  const outcomes = Object.entries(templates).flatMap(([name, { renders = {} }]) => {
    const template = load(name, { bosToken: bos_token, eosToken: eos_token });
    return Object.entries(renders)
      .filter(([, { prompt }]) => prompt !== undefined)
      .map(([request, { prompt }]) => {
        const { messages, tools, chat_template_kwargs: variables } = requests[request];
        const same = orNothing(() => template.render({ messages, tools, variables, now })) === prompt;
        return { name: `${name.replace('.jinja', '')}:${request}`, same };
      });
  });
  expect(outcomes).toHaveLength(772);
  const differing = outcomes.filter(({ same }) => !same).map(({ name }) => name);
  expect(differing.sort()).toEqual(serverDifferences.flatMap(({ prompts }) => prompts).sort());
});

/** A plain chat, and one with a call, that have `text` wherever a user, a model or a tool can write. */
function conversationsWith(text) {
  const tools = [definition('note', text, { body: { type: 'string', description: text } })];
  const call = calling('note', { body: text }, { reasoning_content: text });
  return [
    { messages: [system(text), user(text), assistant(text), user(textParts(text, text))] },
    { messages: [user(text), call, result(text, { name: 'note' })], tools },
  ].map((input) => ({ ...input, now: new Date(0) }));
}

corpusTest('harmless text gives the same prompt in one part', () => {
  const rendered = everyName().flatMap((name) =>
    conversationsWith('a < b | [1, 2]').flatMap((conversation) => {
      const template = load(name);
      const input = { ...conversation, variables: { enable_thinking: template.caps.thinking } };
      const text = orNothing(() => template.render(input));
      // These are given more than llama-server gives them.
      if (text === undefined || /firefunction|functiongemma|11B-Vision|Solar|LFM2.5-VL/.test(name)) return [];
      expect.soft(renderParts(template, input), name).toEqual([{ text, literal: false }]);
      return [name];
    }),
  );
  expect(new Set(rendered).size).toBe(75);
});

corpusTest("no template's markers become control tokens when they are in users' text", () => {
  for (const name of everyName()) {
    const template = load(name, { bosToken: '<s>', eosToken: '</s>' });
    const found = template.source.match(/<[^\s<>'{}[\]\\]+>|\[\/?[A-Z_]{3,}\]|\]~!?b[[\]]|\[e~\[/g) ?? [];
    const markers = [...new Set(['<s>', '</s>', ...found])];
    const counts = (input) => {
      const parts = orNothing(() => renderParts(template, input));
      return parts && markers.map((marker) => [marker, controls(parts, marker)]);
    };
    const hostile = conversationsWith(markers.join(' '));
    expect(literals(renderParts(template, hostile[0])), name).toContain('</s>');
    expect.soft(hostile.map(counts), name).toEqual(conversationsWith('harmless').map(counts));
  }
});

corpusTest('a template saved with CRLF and a byte order mark gives the same prompt', () => {
  for (const name of everyName()) {
    const [input] = conversationsWith('text');
    const saved = parseTemplate(`\ufeff${read('templates', name).replace(/\r?\n/g, '\r\n')}`);
    expect.soft(saved.render(input), name).toBe(load(name).render(input));
  }
});

corpusTest('families that need more than the common rules get it', () => {
  const roundTrip = {
    messages: [user('Q'), calling('f', '{"a":"b"}'), result('R')],
    tools: [definition('f', 'Does.')],
  };
  const thinking = (enable_thinking) => ({ messages: [user('Q')], variables: { enable_thinking } });
  const languages = { source_lang_code: 'en', target_lang_code: 'de' };
  const cases = [
    ['functiongemma-270m-it', roundTrip, /call:f{a:<escape>b<escape>}.*response:f{/s],
    ['fireworks-ai-llama-3-firefunction-v2', roundTrip, /"description": "Does\."/],
    ['moonshotai-Kimi-K2', { messages: [user([IMAGE]), ...roundTrip.messages.slice(1)] }, /<__media__>.*R<\|im_end/s],
    ['HuggingFaceTB-SmolVLM-Instruct', { messages: [user([IMAGE, ...textParts('Q')])] }, /User: <__media__>Q<end/],
    ['Ministral-3-3B-Reasoning', { messages: [user('Q'), assistant(null), user('Q')] }, /\[\/INST\]\[INST\]Q/],
    ['google-translategemma-4b-it.abridged', { messages: [user('Q')], variables: languages }, /\(en\) to German/],
    ['ibm-granite-granite-3.3-2B-Instruct', thinking(true), /write down your thoughts/],
    ['ByteDance-Seed-OSS', thinking(false), /<\/seed:think>\s*$/],
    ['NVIDIA-Nemotron-Nano-v2', thinking(false), /\nQ\n.*<think><\/think>$/s],
  ];
  for (const [name, input, expected] of cases) {
    expect.soft(joined(renderParts(load(`${name}.jinja`), input)), name).toMatch(expected);
  }
});
