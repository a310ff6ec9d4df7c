import type { LanguageModelV4StreamPart, LanguageModelV4ToolCall } from '@ai-sdk/provider';
import type { AnswerDelta, Completion } from '../shared/answer.js';
import { InputWriter } from '../shared/input-writer.js';

type SdkParts = Generator<LanguageModelV4StreamPart>;

/** A call whose input the client has begun to get. */
interface ShownCall {
  /** The id by which the client knows it. */
  readonly id: string;
  readonly name: string;
  readonly writer: InputWriter;
}

/** The result of a call that was shown and then given up. */
export const GIVEN_UP = 'The model did not finish this call. Nothing ran.';

export function toolCall(call: Completion['calls'][number]): LanguageModelV4ToolCall {
  return { type: 'tool-call', toolCallId: call.id, toolName: call.name, input: call.arguments };
}

/** An answer as the AI SDK's stream parts. A tool runs only on a `tool-call` part, and those all come at the end. */
export class StreamParts {
  #block?: { type: 'text' | 'reasoning'; id: string };
  #blocks = 0;
  /** The present attempt's calls, by the ids that the answer gives them. */
  readonly #calls = new Map<string, ShownCall>();
  readonly #abandoned: ShownCall[] = [];

  *add(delta: AnswerDelta): SdkParts {
    if (delta.type === 'retry') {
      for (const { id } of this.#calls.values()) yield { type: 'tool-input-end', id };
      this.#abandoned.push(...this.#calls.values());
      this.#calls.clear();
    } else if (delta.type === 'call-delta') {
      const { id, writer } = yield* this.#show(delta);
      const piece = writer.add(delta.input);
      if (piece) yield { type: 'tool-input-delta', id, delta: piece };
    } else {
      const { type, text } = delta;
      if (this.#block?.type !== type) {
        yield* this.#endBlock();
        this.#block = { type, id: String(this.#blocks++) };
        yield { type: `${type}-start`, id: this.#block.id };
      }
      yield { type: `${type}-delta`, id: this.#block.id, delta: text };
    }
  }

  *end({ calls }: Completion): SdkParts {
    yield* this.#endBlock();
    for (const call of calls) {
      const { id, writer } = yield* this.#show(call);
      yield { type: 'tool-input-delta', id, delta: writer.end(JSON.parse(call.arguments)) ?? '' };
      yield { type: 'tool-input-end', id };
      yield toolCall({ ...call, id });
      this.#calls.delete(call.id);
    }
    yield* this.settle();
  }

  /**
   * Ends all that is open. A UI would show a call that was given up as being written for ever, so each gets a failed
   * result. With no `tool-call` part before it, the SDK runs nothing and takes no further step for it.
   */
  *settle(): SdkParts {
    yield* this.#endBlock();
    yield* this.add({ type: 'retry' });
    for (const { id, name } of this.#abandoned.splice(0)) {
      yield { type: 'tool-result', toolCallId: id, toolName: name, result: GIVEN_UP, isError: true };
    }
  }

  *#show({ id, name }: { id: string; name: string }): Generator<LanguageModelV4StreamPart, ShownCall> {
    const known = this.#calls.get(id);
    if (known) return known;
    yield* this.#endBlock();
    // A UI keeps one part for each id, so a retry's call takes the place of the one that was given up.
    const at = this.#abandoned.findIndex((earlier) => earlier.name === name);
    const call = { id: at < 0 ? id : this.#abandoned.splice(at, 1)[0].id, name, writer: new InputWriter() };
    this.#calls.set(id, call);
    yield { type: 'tool-input-start', id: call.id, toolName: name };
    return call;
  }

  *#endBlock(): SdkParts {
    if (this.#block) yield { type: `${this.#block.type}-end`, id: this.#block.id };
    this.#block = undefined;
  }
}
