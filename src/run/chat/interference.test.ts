import { describe, expect, it, vi } from 'vitest';
import { tool } from '../../plan/tools/tool.js';
import { call, collect, nextTask, results, roles, scripted } from '../testing/harness.js';

const wait = (milliseconds) => new Promise((resolve) => setTimeout(resolve, milliseconds));
const earlier = [
  { role: 'user', content: 'Yes' },
  { role: 'assistant', content: 'Sure?' },
];

describe('a history that is assigned during a run', () => {
  /** The app edits the history while the model writes two calls, or while the first of them runs. */
  async function editing(when, edit) {
    const assign = () => {
      chat.messages = edit(chat.messages);
    };
    const second = vi.fn(() => 'second');
    const tools = {
      first: tool({ execute: () => (when === 'in a handler' && assign()) || 'first' }),
      second: tool({ execute: second }),
    };
    const reply = [call('first'), when === 'in a handler' ? nextTask : assign, call('second')];
    const chat = scripted([reply, 'Done.']).model.chat({ tools, messages: earlier });
    const { status } = await chat.send('Yes').result;
    return { status, chat, second };
  }

  describe.each(['while the model writes', 'in a handler'])('%s', (when) => {
    it.each([
      ['emptied', () => [], ''],
      ['cut back to the same words in an earlier message', (all) => structuredClone(all.slice(0, 1)), 'user'],
      [
        'another chat with the same words',
        () => structuredClone([...earlier, ...earlier]).with(3, { role: 'assistant', content: 'Other' }),
        'user assistant user assistant',
      ],
      ['given other words', (all) => [...earlier, { ...all[2], content: 'No' }], 'user assistant user'],
    ])("ends the run if it is %s, and stays the app's", async (_, edit, left) => {
      const { status, chat, second } = await editing(when, edit);
      expect([status, roles(chat)]).toEqual(['aborted', left]);
      expect(second).not.toHaveBeenCalled();
    });

    it.each([
      ['copied', structuredClone],
      ['copied without its start', (all) => structuredClone(all.slice(1))],
      ["given the app's own fields", (all) => all.map((message) => ({ ...message, metadata: { seen: true } }))],
      ["set back to the run's message", (all) => all.slice(0, 3)],
    ])('lets the run go on if it is %s', async (_, edit) => {
      const { status, chat } = await editing(when, (all) => edit(all));
      expect([status, results(chat)]).toEqual(['answered', ['first', 'second']]);
      expect(roles(chat)).toMatch(/user assistant tool tool assistant$/);
    });
  });

  it('ends an approval whose call is gone', async () => {
    const execute = () => {
      chat.messages = chat.messages.slice(0, 1);
    };
    const chat = scripted([call('act')]).model.chat({ tools: { act: tool({ needsApproval: true, execute }) } });
    await chat.send('Go').result;
    expect((await chat.approve(chat.pending.id).result).status).toBe('aborted');
    expect(roles(chat)).toBe('user');
  });
});

describe('a handler that sends to its own chat', () => {
  async function sending(handler) {
    const execute = (_, context) => handler(chat, context);
    const chat = scripted([call('act'), 'First', 'Second']).model.chat({ tools: { act: tool({ execute }) } });
    const { status, calls } = await chat.send('Go').result;
    expect(status).toBe('answered');
    return { chat, output: calls[0].output };
  }

  it.each([
    ['awaits the result', async (chat) => await chat.send('Inner').result],
    ['returns the result', (chat) => chat.send('Inner').result],
    ['returns a promise made from it', (chat) => chat.send(null).result.then((result) => result)],
    [
      'reads the events',
      async (chat) => {
        const run = chat.send('Inner');
        await collect(run);
        return run.result;
      },
    ],
    ['waits later, with its signal', (chat, { signal }) => wait(1).then(() => chat.send('Inner', { signal }).result)],
  ])('gets a failed run if it %s', async (_, handler) => {
    const { chat, output } = await sending(handler);
    expect(output).toMatchObject({ status: 'failed', error: { code: 'deadlock' } });
    expect(roles(chat)).toBe('user assistant tool assistant');
  });

  it('has its message queued if it only listens for the result, however slow it is', async () => {
    const listener = vi.fn();
    await sending(async (chat) => {
      chat.send('Next').result.then(listener);
      await wait(10);
    });
    await vi.waitFor(() => expect(listener).toHaveBeenCalledWith(expect.objectContaining({ text: 'Second' })));
  });

  it('is not confused with a user who sends while it runs', async () => {
    const execute = vi.fn(() => wait(100));
    const chat = scripted([call('act'), 'First', 'Second']).model.chat({ tools: { act: tool({ execute }) } });
    chat.send('Go');
    await vi.waitFor(() => expect(execute).toHaveBeenCalled(), { interval: 1 });
    expect((await chat.send('Next').result).text).toBe('Second');
  });

  it('is told apart in a `system` function too', async () => {
    const chat = scripted(['Hello']).model.chat({ system: async () => (await chat.send('Sum up').result).error.code });
    expect((await chat.send('Hi').result).text).toBe('Hello');
  });
});
