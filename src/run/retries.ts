import { ToolmaskError } from '../errors.js';
import type { AssistantMessage, Message } from '../template/messages.js';
import { errorResult } from './history.js';

const DEFAULT_MAX_RETRIES = 2;

function describe({ code, tool, pointer, message }: ToolmaskError): string {
  return `${code}${tool ? ` in ${tool}` : ''}${pointer ? ` at ${pointer}` : ''}: ${message}`;
}

/** The attempts at one turn. Their feedback goes at the end of the prompt, where it keeps the cache, and nowhere else. */
export class Retries {
  readonly feedback: Message[] = [];
  readonly #max: number;
  #used = 0;

  constructor(max = DEFAULT_MAX_RETRIES) {
    this.#max = max;
  }

  /** Uses up one retry, if there is one. */
  take(): boolean {
    return this.#used++ < this.#max;
  }

  /** Tells the model that its reply could not be read or did not fit. Throws if no retry is left. */
  rejectReply(error: ToolmaskError, attempt = ''): void {
    this.#takeOrThrow(error);
    if (attempt) this.feedback.push({ role: 'assistant', content: attempt });
    this.feedback.push({
      role: 'user',
      content: `Your reply was rejected (${describe(error)}). Write it again, corrected.`,
    });
  }

  /** Shows the model its own calls, with the error as the result of the one at fault. Throws if no retry is left. */
  rejectCall(error: ToolmaskError, attempt: AssistantMessage, faultyId: string): void {
    this.#takeOrThrow(error);
    const results = (attempt.tool_calls ?? []).map(({ id }) =>
      errorResult(id, `${id === faultyId ? describe(error) : 'another call was invalid'}. Nothing ran. Call again.`),
    );
    this.feedback.push(attempt, ...results);
  }

  #takeOrThrow(cause: ToolmaskError): void {
    if (this.take()) return;
    const advice = 'Raise `maxRetries`, or say in a description what the schema asks for.';
    throw new ToolmaskError(
      'max-retries',
      `The model wrote nothing valid in ${this.#used} ${this.#used === 1 ? 'try' : 'tries'} (${describe(cause)}). ${advice}`,
      { tool: cause.tool, pointer: cause.pointer, cause },
    );
  }
}
