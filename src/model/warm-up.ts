import { parseTemplate } from '../formats/parse-template.js';
import { compilePlan } from '../plan/plan.js';

const INPUT = {
  type: 'object',
  properties: {
    name: { type: 'string', maxLength: 20, pattern: '^[A-Z]\\w*( \\w+)?$' },
    day: { type: 'string', format: 'date' },
    kind: { enum: ['a', 'b'] },
    counts: { type: 'array', items: { type: 'integer', minimum: 1, maximum: 9 } },
  },
  required: ['name'],
};

/** Ends the present task. A timer would do, but an app's tests may have stopped those. */
export function pause(): Promise<void> {
  const { port1, port2 } = new MessageChannel();
  return new Promise((resolve) => {
    port1.onmessage = () => resolve(port1.close());
    port2.postMessage(null);
  });
}

/**
 * Code is several times slower on its first run, which would stall the page at the first request. So a made-up turn is
 * planned, in short tasks, while the page has nothing to do but wait for its model.
 */
export async function warmUp(): Promise<void> {
  await pause();
  const template = parseTemplate('');
  await pause();
  const plan = compilePlan({ template, tools: { sample: { input: INPUT } } });
  await pause();
  plan.createTurn({ messages: [{ role: 'user', content: 'Hello' }] });
}
