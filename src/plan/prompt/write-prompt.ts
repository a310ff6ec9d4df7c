/**
 * Writes a turn's prompt. Many templates drop part of what they are given, such as the tools, a system message or past
 * calls, and a model cannot act on what it never sees. So each rendering is checked (dropped-text.ts), and if something
 * is missing the next remedy is tried, which takes more out of the template's hands and writes it as plain text.
 */
import { ToolmaskError } from '../../errors.js';
import type { Format } from '../../formats/format.js';
import { inTemplateShape, printSupportOf } from '../../formats/probe/printed-conversation.js';
import { imagesOf, withJoinedText, withSpeakers, withTextResult } from '../../formats/write/content.js';
import { arrangeHistory } from '../../formats/write/history.js';
import { describeTools } from '../../formats/write/instructions.js';
import { getOrMake } from '../../schema/memo.js';
import { joinParts, type Message, type PromptPart, type ToolDefinition } from '../../template/messages.js';
import { type ChatTemplate, checkConversation, renderParts } from '../../template/template.js';
import { withoutStoppedRequests, withPageContext, withUnrunCallsAnswered } from './chat-fields.js';
import { holdsAll, holdsMessages } from './dropped-text.js';
import { printableDefinitions } from './printable-definitions.js';
import { alternate, asOneTurn, withOneSystem, withSystemInUserTurn, withSystemText } from './roles.js';

interface PromptRequest {
  readonly template: ChatTemplate;
  readonly format: Format;
  readonly messages: readonly Message[];
  /** It must be the same list for every turn of a plan, since what is found out about it is kept. */
  readonly definitions?: readonly ToolDefinition[];
  /** Words to add to the system text. */
  readonly instructions?: string;
  readonly enveloped?: boolean;
  readonly thinking: boolean | undefined;
}

interface Prompt {
  readonly parts: readonly PromptPart[];
  readonly images: readonly string[];
}

/** What the plan takes out of a template's hands. */
interface Remedy {
  /** Roles alternate, and each message's text is one string. */
  readonly tidy?: boolean;
  /** The definitions go in the system text. */
  readonly tools?: boolean;
  /** The system text goes in the first user turn. */
  readonly system?: boolean;
  /** Calls and results go in the text of messages. */
  readonly calls?: boolean;
  /** The whole conversation goes in one user turn. */
  readonly oneTurn?: boolean;
}

/** The remedies go from the mildest up, since a model does best with the prompt that it was trained on. */
const REMEDIES: readonly Remedy[] = [
  {},
  { tidy: true },
  { tidy: true, tools: true },
  { tidy: true, system: true },
  { tidy: true, calls: true },
  { tidy: true, tools: true, system: true, calls: true },
  { tidy: true, tools: true, calls: true, oneTurn: true },
];

const printableByPlan = new WeakMap<readonly ToolDefinition[], readonly ToolDefinition[]>();

/** Renders a conversation, and supplies whatever the template would lose or refuse. */
export function writePrompt(request: PromptRequest): Prompt {
  const { template, format, definitions = [], instructions, enveloped, thinking } = request;
  // This comes before any message is moved, so that an error counts messages as the caller does.
  checkConversation(template, request.messages);
  if (request.messages.length === 0) {
    throw new ToolmaskError('invalid-message', '`messages` must hold at least one message.');
  }
  const support = printSupportOf(template, format);
  const standing = withoutStoppedRequests(request.messages, definitions.length > 0 || instructions !== undefined);
  const conversation = withSpeakers(withUnrunCallsAnswered(standing), template)
    .map(withPageContext)
    .map(withTextResult);
  const variables = thinking === undefined ? {} : { enable_thinking: thinking };
  const printable =
    definitions.length > 0 && support.definitions
      ? getOrMake(printableByPlan, definitions, () => printableDefinitions(template, format, definitions) ?? [])
      : [];

  function arrange(remedy: Remedy, suppliesTools: boolean): Message[] {
    const written = remedy.calls && { calls: false, results: false };
    const history = arrangeHistory(conversation, { ...support, enveloped, ...written });
    const extra = suppliesTools ? describeTools(definitions, format) : instructions;
    let messages = withSystemText(history, extra, suppliesTools && format.toolList ? '' : '\n\n');
    if (remedy.tidy) messages = alternate(messages);
    else if (!support.laterSystem) messages = withOneSystem(messages);
    if (remedy.oneTurn) messages = [asOneTurn(messages)];
    if (remedy.system) messages = withSystemInUserTurn(messages, 'first');
    if (!support.systemWithResult && messages.at(-1)?.role === 'tool')
      messages = withSystemInUserTurn(messages, 'last');
    return remedy.tidy ? messages.map(withJoinedText) : messages;
  }

  return firstWhole((remedy) => {
    const offered = remedy.tools ? [] : printable;
    const messages = arrange(remedy, offered.length < definitions.length);
    const input = { messages, tools: inTemplateShape(offered, format), variables };
    const parts = renderParts(template, input);
    const toolTexts = offered.flatMap(({ function: { name, description = '' } }) => [name, description]);
    const isWhole = holdsAll(joinParts(parts), toolTexts) && holdsMessages(template, input, parts);
    return isWhole ? { parts, images: imagesOf(messages) } : undefined;
  });
}

/** If no remedy gives a whole prompt, the first failure is the one about the caller's own conversation. */
function firstWhole(attempt: (remedy: Remedy) => Prompt | undefined): Prompt {
  let failure: unknown;
  for (const remedy of REMEDIES) {
    try {
      const prompt = attempt(remedy);
      if (prompt) return prompt;
    } catch (error) {
      if (!(error instanceof ToolmaskError && error.code === 'template-failed')) throw error;
      failure ??= error;
    }
  }
  const advice = "The chat template does not print a user's text. Give loadModel another one as `template`.";
  throw failure ?? new ToolmaskError('template-failed', advice);
}
