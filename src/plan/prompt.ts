import { ToolmaskError } from '../errors.js';
import type { Format } from '../formats/format.js';
import { normalise } from '../template/conversation.js';
import type { Message, PromptPart, ToolDefinition } from '../template/messages.js';
import { type ChatTemplate, renderParts } from '../template/template.js';
import { imagesOf, withTextResult } from './content.js';
import { coverageOf, offer } from './coverage.js';
import { arrangeHistory } from './history.js';
import { describeTools } from './instructions.js';
import { alternate, withOneSystem, withSystemInUserTurn, withSystemText } from './roles.js';

interface PromptRequest {
  readonly template: ChatTemplate;
  readonly format: Format;
  readonly messages: readonly Message[];
  readonly definitions?: readonly ToolDefinition[];
  /** Added to the system text. */
  readonly instructions?: string;
  readonly enveloped?: boolean;
  readonly thinking: boolean | undefined;
}

interface Prompt {
  readonly parts: readonly PromptPart[];
  readonly images: readonly string[];
}

/** Renders a conversation, and supplies whatever the template would lose or refuse. */
export function writePrompt(request: PromptRequest): Prompt {
  const { template, format, definitions = [], instructions, enveloped, thinking } = request;
  checkMessages(request.messages, template);
  const coverage = coverageOf(template, format);
  const history = arrangeHistory(request.messages.map(withTextResult), { ...coverage, enveloped });
  const variables = thinking === undefined ? {} : { enable_thinking: thinking };

  const render = (supplyTools: boolean, arrange: (messages: Message[]) => Message[]): Prompt => {
    const extra = supplyTools ? describeTools(definitions, format) : instructions;
    const arranged = arrange(withSystemText(history, extra, supplyTools && format.toolList ? '' : '\n\n'));
    const losesSystem = !coverage.systemWithResult && arranged.at(-1)?.role === 'tool';
    const messages = losesSystem ? withSystemInUserTurn(arranged) : arranged;
    const tools = supplyTools ? [] : offer(definitions, format);
    return { parts: renderParts(template, { messages, tools, variables }), images: imagesOf(messages) };
  };
  const hasTools = definitions.length > 0;
  const supplied = hasTools && !coverage.definitions;
  return firstThatRenders([
    () => render(supplied, coverage.laterSystem ? (messages) => messages : withOneSystem),
    () => render(supplied, alternate),
    // A template that prints schemas in a syntax of its own may fail on a keyword that it does not expect.
    () => render(hasTools, alternate),
  ]);
}

/** If none does, the first failure is the one about the caller's own conversation. */
function firstThatRenders(attempts: (() => Prompt)[]): Prompt {
  let failure: unknown;
  for (const attempt of attempts) {
    try {
      return attempt();
    } catch (error) {
      if (!(error instanceof ToolmaskError && error.code === 'template-failed')) throw error;
      failure ??= error;
    }
  }
  throw failure;
}

function checkMessages(messages: readonly Message[], { caps }: ChatTemplate): void {
  // Before anything is moved, so that an error counts messages as the caller does.
  normalise({ messages }, { ...caps, findJsonResults: false });
  if (messages.length === 0) throw new ToolmaskError('invalid-message', '`messages` must hold at least one message.');
}
