import { ToolmaskError } from '../../errors.js';
import type { CallDeltaEvent } from '../../plan/read/call-collector.js';
import type { Completion } from '../shared/answer.js';
import { InputWriter } from '../shared/input-writer.js';

export const toolCalls = ({ calls }: Completion) =>
  calls.map((call) => ({ id: call.id, type: 'function', function: { name: call.name, arguments: call.arguments } }));

/** An answer's calls as the `tool_calls` of OpenAI's chunks. It gets the deltas of one call at most, from `CallGate`. */
export class CallChunks {
  readonly #writer = new InputWriter();
  #sent?: { id: string; name: string };

  add({ id, name, input }: CallDeltaEvent): object[] {
    const piece = this.#writer.add(input);
    if (this.#sent) return piece ? [{ index: 0, function: { arguments: piece } }] : [];
    this.#sent = { id, name };
    return [{ index: 0, id, type: 'function', function: { name, arguments: piece } }];
  }

  end(completion: Completion): object[] {
    const chunks = toolCalls(completion).map((call, index) => ({ index, ...call }));
    if (!this.#sent || completion.finish === 'length') return chunks;
    const { name } = this.#sent;
    const [first] = completion.calls;
    const rest = first?.name === name ? this.#writer.end(JSON.parse(first.arguments)) : undefined;
    if (rest !== undefined) return [{ index: 0, function: { arguments: rest } }, ...chunks.slice(1)];
    const problem = `The model gave up a call to "${name}" of which a part was already sent. Ask again without \`stream\`.`;
    throw new ToolmaskError('invalid-input', problem, { tool: name });
  }
}
