import fc from 'fast-check';
import { expect, it } from 'vitest';
import { z } from 'zod';
import { acceptsText } from '../../mask/testing/walk.js';
import { tool } from '../../plan/tools/tool.js';
import { call, nextTask, scripted } from '../testing/harness.js';

// A user clicks at random in a page that saves whenever an event has messages. The model numbers its calls as it writes
// them, so the numbers that the handlers see show whether any call ran twice or out of order.

const GUARDED = ['always', 'risky'];
const turns = fc.array(fc.array(fc.constantFrom('plain', 'safe', 'question', ...GUARDED), { maxLength: 4 }), {
  minLength: 20,
  maxLength: 20,
});
const click = fc.constantFrom('approve', 'approve', 'approve', 'deny', 'answer', 'continue', 'message', 'stray');
const step = fc.record({
  clicks: fc.array(click, { minLength: 1, maxLength: 2 }),
  reload: fc.boolean(),
  // The moments are counted in events and in handlers that start.
  cut: fc.option(fc.record({ by: fc.constantFrom('abort', 'close'), moment: fc.nat(8) }), { freq: 2 }),
});
const input = z.object({ serial: z.int() });

it('runs no call twice, out of order or unapproved, and runs each one that is approved', async () => {
  const seen = new Set();
  await fc.assert(
    fc.asyncProperty(turns, fc.array(step, { minLength: 4, maxLength: 12 }), async (script, steps) => {
      let serials = 0;
      let requests = 0;
      const { model } = scripted(
        () => (script[requests++] ?? []).map((kind) => call(kind, { serial: serials++ })).join('') || 'Done.',
      );
      const ran = [];
      const approved = new Set();
      const asked = new Set();
      let tick;
      let chat;

      async function execute({ serial }, { callId }) {
        const calls = chat.messages.findLast(({ role }) => role === 'assistant').tool_calls;
        const earlier = calls.slice(
          0,
          calls.findIndex(({ id }) => id === callId),
        );
        const inTurn = earlier.every(({ id }) => chat.messages.some((message) => message.tool_call_id === id));
        ran.push({
          serial,
          callId,
          inTurn,
          allowed: !GUARDED.includes(calls[earlier.length].function.name) || approved.has(callId),
        });
        tick();
        if (serial % 2) await nextTask();
      }
      const tools = {
        plain: tool({ input, execute }),
        safe: tool({ input, execute, needsApproval: async () => false }),
        always: tool({ input, execute, needsApproval: true }),
        // It says yes only once for each call, so a second asking would let the call through.
        risky: tool({ input, execute, needsApproval: (_, { callId }) => !asked.has(callId) && asked.add(callId) }),
        question: tool({ input }),
      };
      let saved = '[{"role":"user","content":"Go"}]';
      const open = () => model.chat({ tools: () => tools, messages: JSON.parse(saved) });
      chat = open();

      for (const { clicks, reload, cut } of steps) {
        const controller = new AbortController();
        const options = { signal: controller.signal };
        let moment = 0;
        let closed = false;
        tick = () => {
          if (moment++ !== cut?.moment) return;
          closed = cut.by === 'close';
          controller.abort();
        };
        const { pending } = chat;
        if (pending && clicks.includes('approve')) approved.add(pending.id);
        const lastCall = chat.messages.findLast((message) => message.tool_calls)?.tool_calls.at(-1).id;
        const actions = {
          approve: () => chat.approve(pending?.id, options),
          deny: () => chat.deny(pending?.id, undefined, options),
          answer: () => chat.answer(pending?.id, 'Yes', options),
          continue: () => chat.send(null, options),
          message: () => chat.send('Go on', options),
          stray: () => chat.approve(lastCall === pending?.id ? 'other' : lastCall, options),
        };
        const outcomes = await Promise.all(
          clicks.map(async (name) => {
            const run = actions[name]();
            for await (const event of run) {
              if (event.messages && !closed) saved = JSON.stringify(event.messages);
              if (!['text', 'call-delta'].includes(event.type)) tick();
            }
            return run.result;
          }),
        );

        for (const { status, error } of outcomes) seen.add(error?.code ?? status);
        const [first, second] = outcomes;
        if (pending && pending.name !== 'question' && !controller.signal.aborted) {
          const hasRun = ran.some(({ callId }) => callId === pending.id);
          if (clicks[0] === 'approve' || clicks[0] === 'deny') expect(hasRun).toBe(clicks[0] === 'approve');
          if (clicks.join() === 'approve,approve') expect(second.error.code).toBe('not-pending');
        }
        if (first.status === 'paused' && !second) expect(chat.pending.id).toBe(first.calls.at(-1).id);
        if (!closed) saved = JSON.stringify(chat.messages);
        if (closed && saved.includes('"started"')) seen.add('closed in a handler');
        if (closed || reload) chat = open();
        // A page that closed before it saved the question asks `needsApproval` afresh, as it should.
        if (closed && !chat.pending) asked.clear();
      }

      expect(ran.filter(({ inTurn, allowed }) => !inTurn || !allowed)).toEqual([]);
      const order = ran.map(({ serial }) => serial);
      expect(order).toEqual([...new Set(order)].sort((a, b) => a - b));
    }),
    { seed: 13, numRuns: 60 },
  );
  expect([...seen]).toEqual(
    expect.arrayContaining(['answered', 'paused', 'aborted', 'not-pending', 'invalid-option', 'closed in a handler']),
  );
});

// Two tabs share one save, which sometimes fails. The model here is as small ones are: it carries out any request that
// it can see with no call after it, and it calls again whenever the mask demands a call.

const action = fc.record({
  tab: fc.nat(1),
  name: fc.constantFrom(
    'message',
    'message',
    'queue',
    'approve',
    'approve',
    'deny',
    'continue',
    'regenerate',
    'reload',
  ),
  // React runs an effect, its cleanup and the effect again. The other tab may do the same thing at the same time.
  again: fc.constantFrom('no', 'no', 'twice', 'after a cleanup', 'in both tabs'),
  stopAt: fc.option(fc.nat(5), { freq: 2 }),
  saveFails: fc.boolean(),
});
const world = fc.record({
  toolChoice: fc.constantFrom(undefined, 'required', { name: 'pay' }),
  guarded: fc.array(fc.boolean(), { minLength: 3, maxLength: 3 }),
  actions: fc.array(action, { minLength: 6, maxLength: 14 }),
});

it('in two tabs, runs no call id twice and no stopped request, and gives no message two answers', async () => {
  const seen = new Set();
  const check = async ({ toolChoice, guarded, actions }) => {
    const { model, turns } = scripted((prompt) => {
      const { automaton } = turns.at(-1);
      const requests = [...prompt.matchAll(/Request (\d+)/g)].map(([, number]) => Number(number));
      const open = requests.find((request) => !prompt.includes(`"request": ${request}}`));
      const wanted = call('pay', { request: open ?? requests.at(-1) ?? -1 });
      return !acceptsText(automaton, 'Done.') || (open !== undefined && acceptsText(automaton, wanted))
        ? wanted
        : 'Done.';
    });
    let saved = '[]';
    let canSave = true;
    let requests = 0;
    const ran = [];
    const faults = [];
    function openTab() {
      const pay = tool({
        input: z.object({ request: z.int() }),
        needsApproval: ({ request }) => guarded[request % guarded.length],
        async execute({ request }, { callId }) {
          ran.push(callId);
          const asked = chat.messages.findLast(({ role }) => role === 'user');
          const { stopped, paid } = tab;
          if (stopped.has(request)) faults.push(`request ${request} was stopped`);
          if (paid.has(request) && asked.content === `Request ${request}`) faults.push(`request ${request} ran twice`);
          paid.add(request);
          await nextTask();
        },
      });
      const chat = model.chat({ tools: { pay }, toolChoice, messages: JSON.parse(saved) });
      const tab = { chat, stopped: new Set(), paid: new Set() };
      let last = chat.messages;
      chat.subscribe(({ messages }) => {
        if (messages !== last && canSave) saved = JSON.stringify(messages);
        last = messages;
      });
      return tab;
    }
    const tabs = [openTab(), openTab()];
    const latestRequest = ({ messages }) => Number(messages.findLast(({ role }) => role === 'user')?.content.slice(8));

    function start({ chat, stopped }, name, options) {
      const message = () => chat.send(`Request ${requests++}`, options);
      if (name === 'message') return [message()];
      if (name === 'queue') return [message(), message()];
      if (name === 'approve') return [chat.approve(chat.pending?.id, options)];
      if (name === 'deny') return [chat.deny(chat.pending?.id, undefined, options)];
      if (chat.messages.length === 0) return [];
      stopped.delete(latestRequest(chat));
      return [name === 'continue' ? chat.send(null, options) : chat.regenerate(options)];
    }
    async function finish({ chat, stopped }, run, stopAt) {
      let moment = 0;
      for await (const _ of run) {
        if (moment++ !== stopAt || !['reading', 'writing', 'running'].includes(chat.state.status)) continue;
        const isWaiting = chat.pending !== undefined;
        chat.stop();
        if (!isWaiting) stopped.add(latestRequest(chat));
        seen.add('stopped');
      }
      const { status, error } = await run.result;
      seen.add(error?.tool ? `${error.code} in another tab` : status);
    }

    for (const { tab, name, again, stopAt, saveFails } of actions) {
      canSave = !saveFails;
      if (name === 'reload' || again === 'in both tabs') tabs[name === 'reload' ? tab : 1 - tab] = openTab();
      if (name === 'reload') continue;
      if (again === 'after a cleanup') {
        const cleanup = new AbortController();
        start(tabs[tab], name, { signal: cleanup.signal });
        cleanup.abort();
      }
      const actors = { twice: [tabs[tab], tabs[tab]], 'in both tabs': tabs }[again] ?? [tabs[tab]];
      await Promise.all(actors.flatMap((actor) => start(actor, name).map((run) => finish(actor, run, stopAt))));
      for (const { chat } of tabs) {
        const kinds = chat.messages.map(({ role, tool_calls }) =>
          role === 'assistant' && !tool_calls ? 'answer' : role,
        );
        expect(kinds.join(' ')).not.toMatch(/answer (answer|assistant)/);
      }
    }
    expect([ran, faults]).toEqual([[...new Set(ran)], []]);
  };
  await fc.assert(fc.asyncProperty(world, check), { seed: 21, numRuns: 60 });
  expect([...seen]).toEqual(expect.arrayContaining(['answered', 'paused', 'stopped', 'not-pending in another tab']));
});
