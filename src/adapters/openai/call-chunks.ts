import { ToolmaskError } from '../../errors.js';
import type { CallDeltaEvent } from '../../plan/read/call-collector.js';
import type { Completion } from '../shared/answer.js';
import { InputWriter } from '../shared/input-writer.js';

export const toolCalls = ({ calls }: Completion) =>
  calls.map((call) => ({ id: call.id, type: 'function', function: { name: call.name, arguments: call.arguments } }));

/**
 * An answer's calls as the `tool_calls` of OpenAI's chunks. Only the first call's input is sent as it is written,
 * because a client takes a call for finished as soon as the next one starts.
 */
export class CallChunks {
  readonly #writer = new InputWriter();
  #firstId?: string;
  #sent?: { id: string; name: string };

  add({ id, name, input }: CallDeltaEvent): object[] {
    this.#firstId ??= id;
    // A chunk cannot be taken back, so a call that has nothing to show yet is still free to be tried again.
    if (id !== this.#firstId || Object.keys(input).length === 0) return [];
    const piece = this.#writer.add(input);
    if (this.#sent) return piece ? [{ index: 0, function: { arguments: piece } }] : [];
    this.#sent = { id, name };
    return [{ index: 0, id, type: 'function', function: { name, arguments: piece } }];
  }

  retry(): void {
    if (!this.#sent) this.#firstId = undefined;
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
