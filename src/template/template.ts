import { ToolmaskError } from '../errors.js';
import type { Capabilities } from './capabilities.js';
import { type Conversation, normalise, stringify, type TemplateMessage } from './conversation.js';
import { strftime } from './jinja/globals.js';
import { jsonText } from './jinja/print.js';
import { hide, reveal, unseal } from './literal.js';
import type { Message, PromptPart, ToolDefinition } from './messages.js';
import { programFor } from './program.js';
import type { Quirks } from './quirks.js';

export type { Capabilities } from './capabilities.js';
export { trusted } from './literal.js';

export interface RenderInput {
  readonly messages: readonly Message[];
  readonly tools?: readonly ToolDefinition[];
  /** More variables for the template, such as `enable_thinking`: llama-server's `chat_template_kwargs`. */
  readonly variables?: Readonly<Record<string, unknown>>;
  /** The time that a template prints. The default is the present. */
  readonly now?: Date;
}

export interface ChatTemplate {
  readonly source: string;
  readonly caps: Capabilities;
  /** The prompt that llama-server builds. Markers in users' text are not escaped: a turn's `parts` are for that. */
  render(input: RenderInput): string;
}

export interface TemplateOptions {
  readonly bosToken?: string;
  readonly eosToken?: string;
  /** Whether the tokeniser adds a BOS token itself, so that a leading one is removed. The default is true. */
  readonly addBos?: boolean;
}

const partRenderers = new WeakMap<ChatTemplate, (input: RenderInput) => PromptPart[]>();

/** Copies data as JSON would, with each string and key mapped. A lone surrogate, which no tokeniser takes, is U+FFFD. */
function mapText(conversation: Conversation, map: (text: string) => string): Conversation {
  const convert = (text: string) => map(text.toWellFormed());
  return JSON.parse(stringify(conversation), (_, value: unknown) => {
    if (typeof value === 'string') return convert(value);
    if (typeof value !== 'object' || value === null || Array.isArray(value)) return value;
    return Object.fromEntries(Object.entries(value).map(([key, item]) => [convert(key), item]));
  });
}

function markJson({ contentIsJson, ...message }: TemplateMessage): unknown {
  return contentIsJson && typeof message.content === 'string'
    ? { ...message, content: jsonText(message.content) }
    : message;
}

export function createTemplate(source: string, options: TemplateOptions, quirks: Quirks): ChatTemplate {
  const { bosToken = '', eosToken = '', addBos = true } = options;
  const { caps, run } = programFor(source);

  function print(input: RenderInput, forModel: boolean): string {
    const extra = forModel ? quirks.beyondServer : undefined;
    const rules = { ...caps, ...extra?.caps, developerRole: quirks.developerRole, findJsonResults: forModel };
    let conversation = normalise(input, rules);
    for (const step of [extra, quirks]) conversation = step?.adapt?.(conversation) ?? conversation;
    const { messages, tools, variables } = mapText(conversation, forModel ? hide : unseal);
    const now = new Date(input.now ?? Date.now());
    if (Number.isNaN(now.getTime())) throw new ToolmaskError('invalid-option', '`now` must be a valid Date.');
    const context = {
      bos_token: bosToken,
      eos_token: eosToken,
      add_generation_prompt: true,
      enable_thinking: caps.thinking,
      date_string: strftime(now, '%d %b %Y'),
      datetime: strftime(now, '%b %d %Y'),
      ...variables,
      messages: messages.map(markJson),
      ...(tools.length > 0 && { tools }),
    };
    const rendered = run(context, now);
    const prompt = addBos && rendered.startsWith(bosToken) ? rendered.slice(bosToken.length) : rendered;
    return (context.add_generation_prompt && quirks.finish?.(prompt)) || prompt;
  }

  const template: ChatTemplate = { source, caps, render: (input) => print(input, false) };
  partRenderers.set(template, (input) => reveal(print(input, true)));
  return template;
}

/**
 * The prompt for a model. It is `render`'s, except that markers in users' text stay text (the template does not act on
 * them, and each is a literal part), a JSON result is not encoded twice, and a family's `beyondServer` quirks apply.
 * Text with nothing of a marker's shape has no literal part, so it is tokenised as llama-server tokenises it.
 */
export function renderParts(template: ChatTemplate, input: RenderInput): PromptPart[] {
  const render = partRenderers.get(template);
  if (!render) throw new ToolmaskError('invalid-option', '`template` must come from parseTemplate or model.template.');
  return render(input);
}
