import { getOrMake } from '../../schema/memo.js';
import type { Message, ToolDefinition } from '../../template/messages.js';
import { type ChatTemplate, renderProbe } from '../../template/template.js';
import { formatOf } from '../detect.js';
import { ENVELOPE } from '../families/envelope.js';
import type { Format } from '../format.js';
import { writeCalls } from '../write/calls.js';
import { arrangeHistory, type HistoryStyle } from '../write/history.js';
import { ASSISTANT_ANSWERS, FIRST_KEY, TOOL, TOOL_NAME, USER_ASKS } from './samples.js';

/**
 * What a template really prints of a conversation with tools. Its capabilities do not settle that: they say which
 * values it reads, and some templates read calls only to drop or garble them.
 */
interface PrintSupport extends HistoryStyle {
  /** Whether it prints the definitions of tools. */
  readonly definitions: boolean;
  /** Whether it prints a system message in the middle of a conversation. */
  readonly laterSystem: boolean;
  /** Whether it prints the system text when the conversation ends in a tool's result. */
  readonly systemWithResult: boolean;
}

const system = (content: string): Message => ({ role: 'system', content });

const known = new WeakMap<ChatTemplate, Map<Format, PrintSupport>>();

export function printSupportOf(template: ChatTemplate, format: Format): PrintSupport {
  const byFormat = getOrMake(known, template, () => new Map<Format, PrintSupport>());
  return getOrMake(byFormat, format, () => probe(template, format));
}

/** Gives the tools in the shape that the format's templates take. */
export function inTemplateShape(tools: readonly ToolDefinition[], { flatTools }: Format): readonly ToolDefinition[] {
  return flatTools ? tools.map((tool) => tool.function as unknown as ToolDefinition) : tools;
}

function probe(template: ChatTemplate, format: Format): PrintSupport {
  const native = format !== ENVELOPE && format === formatOf(template);
  const tools = native ? inTemplateShape([TOOL], format) : [];
  const prints = (messages: Message[], wanted: string[]): boolean => {
    const prompt = withoutVariations(renderProbe(template, { messages, tools }));
    return wanted.every((text) => prompt.includes(withoutVariations(text)));
  };
  const keeps = (style: HistoryStyle, ...turns: string[][]): boolean => {
    const messages = turns.flatMap((words) => [USER_ASKS, ...callTurn(words), ASSISTANT_ANSWERS]);
    const calls = turns.map((words) => writeCalls(format.forms[0], words.map(pastCall)));
    return prints(arrangeHistory([...messages, USER_ASKS], style), [...calls, ...turns.flat().map(resultOf)]);
  };

  const parallelCalls = format.forms[0].separator !== undefined;
  const written: HistoryStyle = { format, calls: false, callsWithText: true, results: false, parallelCalls };
  const candidates = native ? [true, false].map((calls) => ({ ...written, calls, results: true })) : [];
  const style = candidates.find((candidate) => keeps(candidate, ['alpha'], ['beta'])) ?? written;
  return {
    ...style,
    callsWithText: prints(arrangeHistory([USER_ASKS, ...callTurn(['alpha'], 'beta')], style), ['beta', 'alpha']),
    parallelCalls: parallelCalls && (style === written || keeps(style, ['alpha', 'beta'])),
    definitions: native && prints([USER_ASKS], [TOOL_NAME, FIRST_KEY]),
    systemWithResult: prints(arrangeHistory([system('beta'), USER_ASKS, ...callTurn(['alpha'])], style), ['beta']),
    laterSystem: prints([system('alpha'), USER_ASKS, ASSISTANT_ANSWERS, system('beta'), USER_ASKS], ['alpha', 'beta']),
  };
}

const pastCall = (word: string, index: number) => ({
  id: `00000000${index}`,
  index,
  name: TOOL_NAME,
  // The bracket catches a template that quotes a value only if it holds one. Users' brackets are hidden from templates,
  // so such a template cannot be left to print calls.
  input: { [FIRST_KEY]: `${word}<` },
});

const resultOf = (word: string): string => word.toUpperCase();

function callTurn(words: string[], content = ''): Message[] {
  const calls = words.map(pastCall);
  return [
    {
      role: 'assistant',
      content,
      tool_calls: calls.map(({ id, name, input }) => ({ id, type: 'function', function: { name, arguments: input } })),
    },
    ...calls.map(({ id }, at): Message => ({ role: 'tool', tool_call_id: id, content: resultOf(words[at]) })),
  ];
}

/** Takes out spacing, quotes and numbering, in which the templates of one family differ. */
const withoutVariations = (text: string): string => text.replace(/[\s'"\d]/g, '');
