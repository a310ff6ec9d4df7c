import fc from 'fast-check';
import { expect, test } from 'vitest';
import { field, pick } from '../fields.js';
import { calling, chatWith } from './testing/chats.js';

const NAMES = ['Anna Schmidt', 'Anna Kowalska', 'Ben Ott', 'Chloé Martin'];
const name = fc.constantFrom(...NAMES);
const change = fc.record({
  kind: fc.constantFrom('add', 'remove', 'rename', 'select', 'reverse', 'reload'),
  at: fc.nat(9),
  name,
});
const price = field({ find: ({ text }) => (text === '€5' ? [{ start: 0, end: 2, value: 5 }] : []) });

test('a handler only ever gets the item that the user was shown', async () => {
  const seen = { ran: 0, gone: 0, chosen: 0 };
  const scenario = fc.record({
    names: fc.array(name, { minLength: 1, maxLength: 5 }),
    words: fc.constantFrom('it', 'Anna', ...NAMES),
    needsApproval: fc.boolean(),
    pauses: fc.array(fc.record({ changes: fc.array(change, { maxLength: 3 }), choice: fc.nat(9) }), {
      minLength: 5,
      maxLength: 5,
    }),
  });
  const property = fc.asyncProperty(scenario, async ({ names, words, needsApproval, pauses }) => {
    let items = names.map((name, id) => ({ id, name }));
    let selected = items[0];
    let nextId = items.length;
    const guest = pick(() => items, { label: (item) => item.name, default: () => selected });
    const made = chatWith({ guest, price }, [calling('act', { guest: words })], { tool: { needsApproval } });
    let { chat } = made;
    await chat.send(`Book ${words}`).result;

    /** The id of the item that the user last saw as the call's, or chose. */
    let shown;
    for (const { changes, choice } of pauses) {
      const { pending } = chat;
      if (!pending) break;
      const { question } = pending;
      if (pending.input.guest) {
        if (shown !== undefined) expect(pending.input.guest.id).toBe(shown);
        shown = pending.input.guest.id;
      } else shown = undefined;
      const offered = chat.messages.findLast(({ tool_calls }) => tool_calls).tool_calls[0].fields.open[0]?.values;
      for (const { kind, at, name } of changes) {
        const item = items[at % items.length];
        if (kind === 'add') items = [{ id: nextId++, name }, ...items];
        if (kind === 'remove') items = items.filter((each) => each !== item);
        if (kind === 'rename') items = items.map((each) => (each === item ? { ...item, name } : each));
        if (kind === 'select') selected = item;
        if (kind === 'reverse') items = items.toReversed();
        if (kind === 'reload') chat = made.reload(chat);
      }

      if (!question) {
        const { status } = await chat.approve(pending.id).result;
        expect(status).toBe(items.some(({ id }) => id === shown) ? 'answered' : 'failed');
        if (status === 'failed') seen.gone++;
      } else if (question.field === 'price') await chat.send('€5').result;
      else if (question.choices) {
        const at = choice % question.choices.length;
        expect(question.choices[at]).toContain(offered[at].label);
        shown = offered[at].id;
        seen.chosen++;
        await chat.send(question.choices[at]).result;
      } else break;
    }
    expect(made.ran.length).toBeLessThan(2);
    for (const input of made.ran) {
      expect(input.guest.id).toBe(shown);
      expect(items).toContain(input.guest);
      seen.ran++;
    }
  });
  await fc.assert(property, { seed: 23, numRuns: 120 });
  for (const count of Object.values(seen)) expect(count).toBeGreaterThan(5);
}, 60_000);
