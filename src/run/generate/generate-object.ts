import { ToolmaskError } from '../../errors.js';
import { ANYTHING, checkOptions, FUNCTION, STRING } from '../../options.js';
import { createObjectTurn, type ObjectEvent, type ObjectOutcome } from '../../plan/object-turn.js';
import type { SchemaOutput, SchemaRaw } from '../../plan/tools/schema-type.js';
import type { SchemaInput } from '../../schema/libraries/to-json-schema.js';
import type { Content, Message } from '../../template/messages.js';
import { abortOnThrow, withLinkedController } from '../async/abort.js';
import type { Usage } from '../engine.js';
import type { DeepPartial } from '../events.js';
import { userMessage } from '../history/check-messages.js';
import type { ModelInternals } from '../model-internals.js';
import { REPLY_RULES, type ReplyOptions } from '../options.js';
import { noUsage } from '../usage.js';
import { rejectReply } from './feedback.js';
import { completeTurn } from './turn-loop.js';
import { validateWithLibrary } from './validate-with-library.js';

export interface GenerateObjectOptions<Schema extends SchemaInput = SchemaInput> extends ReplyOptions {
  /** A JSON Schema, or a Standard Schema with `~standard.jsonSchema`. */
  schema: Schema;
  prompt: Content;
  system?: string;
  /** Gets the value so far, each time it grows. After a retry it starts again. */
  onPartial?: (partial: DeepPartial<SchemaRaw<Schema>>) => void;
}

/** The value, with a schema library's defaults and transforms applied, and what it cost. */
export interface ObjectResult<Schema extends SchemaInput = SchemaInput> {
  object: SchemaOutput<Schema>;
  usage: Usage;
}

const RULES = { ...REPLY_RULES, schema: ANYTHING, prompt: ANYTHING, system: STRING, onPartial: FUNCTION };

/** `model.generateObject`: one turn that is a JSON value, with retries, and with no history. */
export async function generateObject<Schema extends SchemaInput>(
  { engine, template, takesImages }: ModelInternals,
  given: GenerateObjectOptions<Schema>,
): Promise<ObjectResult<Schema>> {
  const { schema, prompt, system, onPartial, ...options } = checkOptions(given as GenerateObjectOptions, RULES);
  if (schema === undefined || prompt === undefined) {
    throw new ToolmaskError('invalid-option', '`generateObject` needs a `schema` and a `prompt`.');
  }
  const messages: Message[] = system ? [{ role: 'system', content: system }] : [];
  messages.push(userMessage(prompt, takesImages));
  const usage = noUsage();

  return withLinkedController([engine.closed, options.signal], async (controller) => {
    const report = onPartial && abortOnThrow('onPartial', onPartial, controller);
    const object = await completeTurn<ObjectEvent, ObjectOutcome, unknown>({
      engine,
      signal: controller.signal,
      options,
      messages,
      build: (shown) => createObjectTurn({ template, schema, messages: shown, thinking: options.thinking }),
      usage,
      onEvent(event) {
        if (event.type === 'partial') report?.(event.value);
      },
      async judge(outcome) {
        const checked = await validateWithLibrary(schema, outcome.value);
        return checked.error ? rejectReply(checked.error, outcome.text) : { result: checked.value };
      },
    });
    return { object: object as SchemaOutput<Schema>, usage };
  });
}
