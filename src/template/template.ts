/**
 * A chat template is the Jinja program, shipped with a model, that turns messages into a prompt. To render one, the
 * messages are brought into the shapes that it takes (conversation.ts), its family's quirks are applied, and it is run
 * (jinja/).
 *
 * There are two renderings. `render` gives the very prompt that llama-server would. `renderParts` gives the one that
 * toolmask sends to a model, in which users' text cannot become a marker (literal-text.ts).
 */
import { ToolmaskError } from '../errors.js';
import { ANYTHING, checkOptions, OBJECT, type Rules } from '../options.js';
import { getOrMake } from '../schema/memo.js';
import type { Capabilities, ContentKinds } from './capabilities.js';
import { type Conversation, conversationRound, normalise, stringify, type TemplateMessage } from './conversation.js';
import { strftime } from './jinja/globals.js';
import { jsonText } from './jinja/print.js';
import type { Node } from './jinja/syntax.js';
import { hide, reveal, unseal } from './literal-text.js';
import { checkFields } from './message-fields.js';
import { joinParts, type Message, type PromptPart, type ToolDefinition } from './messages.js';
import { runProgram } from './program.js';
import type { Quirks } from './quirks.js';

export type { Capabilities } from './capabilities.js';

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

/** A parsed template, with what formats/probe/capabilities.ts has found out about it. */
export interface ProbedTemplate {
  readonly source: string;
  readonly program: Node;
  readonly caps: Capabilities;
  readonly contentKinds: ContentKinds;
}

const RENDER_RULES: Rules<RenderInput> = { messages: ANYTHING, tools: ANYTHING, variables: OBJECT, now: ANYTHING };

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

const lacksReasoning = (turn: TemplateMessage): boolean => turn.role === 'assistant' && !turn.reasoning_content;

function markJson({ contentIsJson, ...message }: TemplateMessage): unknown {
  return contentIsJson && typeof message.content === 'string'
    ? { ...message, content: jsonText(message.content) }
    : message;
}

/**
 * llama.cpp's copies of the templates of QwQ and R1 close the block that they always open unless the variable is true.
 * They count on the server to set it, and so have no default of their own.
 */
const CLOSES_BLOCK_UNLESS_TOLD = /not enable_thinking\s*-?%}[\s{'"-]*(?:\\n)*<\//;

export function createTemplate(probed: ProbedTemplate, options: TemplateOptions, quirks: Quirks): ChatTemplate {
  const { bosToken = '', eosToken = '', addBos = true } = options;
  const { source, program, caps, contentKinds } = probed;
  const thinkingUnlessTold = CLOSES_BLOCK_UNLESS_TOLD.test(source) || undefined;

  function print(input: RenderInput, forModel: boolean): string {
    const extra = forModel ? quirks.beyondServer : undefined;
    const rules = { ...caps, ...extra?.caps, contentKinds, developerRole: quirks.developerRole, forModel };
    let conversation = normalise(input, rules);
    for (const step of [extra, quirks]) conversation = step?.adapt?.(conversation) ?? conversation;
    const { messages, tools, variables } = mapText(conversation, forModel ? hide : unseal);
    const now = new Date(input.now ?? Date.now());
    if (Number.isNaN(now.getTime())) throw new ToolmaskError('invalid-option', '`now` must be a valid Date.');
    const context = {
      bos_token: bosToken,
      eos_token: eosToken,
      add_generation_prompt: true,
      enable_thinking: forModel ? thinkingUnlessTold : caps.thinking,
      date_string: strftime(now, '%d %b %Y'),
      datetime: strftime(now, '%b %d %Y'),
      ...variables,
      ...(tools.length > 0 && { tools }),
    };
    const renderWith = (turns: readonly TemplateMessage[]) =>
      runProgram(program, { ...context, messages: turns.map(markJson) }, now);
    let rendered: string;
    try {
      rendered = renderWith(messages);
    } catch (error) {
      // Some templates demand reasoning in every past answer.
      if (!messages.some(lacksReasoning)) throw error;
      rendered = renderWith(messages.map((turn) => (lacksReasoning(turn) ? { ...turn, reasoning_content: '' } : turn)));
    }
    const prompt = addBos && rendered.startsWith(bosToken) ? rendered.slice(bosToken.length) : rendered;
    return (context.add_generation_prompt && quirks.finish?.(prompt)) || prompt;
  }

  function render(input: RenderInput): string {
    checkOptions(input, RENDER_RULES);
    checkConversation(template, input?.messages);
    return print(input, false);
  }

  const template: ChatTemplate = { source, caps, render };
  partRenderers.set(template, (input) => reveal(print(input, true), quirks.oddMarkers));
  return template;
}

function partRendererOf(template: ChatTemplate): (input: RenderInput) => PromptPart[] {
  const render = partRenderers.get(template);
  if (!render) throw new ToolmaskError('invalid-option', '`template` must come from parseTemplate or model.template.');
  return render;
}

/**
 * The prompt for a model. It is `render`'s, except that markers in users' text stay text (the template does not act on
 * them, and each is a literal part), a JSON result is not encoded twice, `enable_thinking` is left to the template, and
 * a family's `beyondServer` quirks apply. Text with nothing of a marker's shape has no literal part, so it is tokenised
 * as llama-server tokenises it.
 */
export function renderParts(template: ChatTemplate, input: RenderInput): PromptPart[] {
  return partRendererOf(template)(input);
}

/** Probes compare their prompts, so the date in them must not change. */
const PROBE_TIME = new Date(0);

/** A model's prompt for a conversation that only tests the template. It is empty if the template refuses. */
export function renderProbe(template: ChatTemplate, input: RenderInput): string {
  const render = partRendererOf(template);
  try {
    return joinParts(render({ ...input, now: PROBE_TIME }));
  } catch (error) {
    if (error instanceof ToolmaskError) return '';
    throw error;
  }
}

const QUESTION: Message = { role: 'user', content: '?' };
const knownFields = new WeakMap<ChatTemplate, Map<string, boolean>>();

/** Whether a field of a message with this role makes any difference to the prompt. */
export function usesField(template: ChatTemplate, role: string, field: string, value: unknown): boolean {
  const promptWith = (fields: object): string =>
    renderProbe(template, { messages: conversationRound({ role, content: '.', ...fields } as Message, QUESTION) });
  const known = getOrMake(knownFields, template, () => new Map<string, boolean>());
  // A string may be the template's own default, so a second one is tried.
  const values = typeof value === 'string' ? [value, 'Some text'] : [value];
  const changesPrompt = () => values.some((each) => promptWith({ [field]: each }) !== promptWith({}));
  return getOrMake(known, `${role} ${field}`, changesPrompt);
}

/** Refuses messages that are not in OpenAI's shape, or of which the template would lose a field. */
export function checkConversation(template: ChatTemplate, messages: readonly Message[]): void {
  normalise({ messages }, { ...template.caps, objectArguments: false, forModel: false });
  checkFields(messages, (role, field, value) => usesField(template, role, field, value));
}
