import { isObject } from '../../schema/json.js';
import type { AnswerDelta } from '../shared/answer.js';
import type { CompletionRequest } from '../shared/completion.js';

/** A schema with only these keywords takes whatever a model means, as long as that has the right type. */
const LENIENT_KEYWORDS = ['$schema', 'title', 'description', 'default', 'required', 'additionalProperties'];

function canRefuse(schema: unknown): boolean {
  if (!isObject(schema)) return schema === false;
  const { type, properties, items, ...others } = schema;
  const members = [items, ...Object.values(isObject(properties) ? properties : {})];
  return (
    type === 'integer' || Object.keys(others).some((key) => !LENIENT_KEYWORDS.includes(key)) || members.some(canRefuse)
  );
}

/**
 * Decides which call's input is sent as it is written. Only the first can be, because a client takes a call for finished
 * as soon as the next one starts. A chunk cannot be taken back, so even that call waits for the end if its schema may
 * yet refuse a value, which can make the model give the call up.
 */
export class CallGate {
  begunTool: string | undefined;
  readonly #streamable: ReadonlySet<string>;
  #firstId?: string;

  constructor(tools: CompletionRequest['tools']) {
    this.#streamable = new Set(tools.filter(({ input }) => !canRefuse(input)).map(({ name }) => name));
  }

  admits(delta: AnswerDelta): boolean {
    if (delta.type === 'retry' && !this.begunTool) this.#firstId = undefined;
    if (delta.type !== 'call-delta') return true;
    const { id, name, input } = delta;
    this.#firstId ??= id;
    if (id !== this.#firstId || !this.#streamable.has(name) || Object.keys(input).length === 0) return false;
    this.begunTool = name;
    return true;
  }
}
