import { ToolmaskError } from '../errors.js';
import type { Format } from '../formats/format.js';
import { type PastCall, writeCalls, writeValue } from '../formats/write.js';
import { LIMITS } from '../limits.js';
import { isDeeperThan, isObject } from '../schema/json.js';
import type { AssistantMessage, Message, ToolCall, ToolMessage } from '../template/messages.js';
import { trusted } from '../template/template.js';
import { joinContent, textOf } from './content.js';
import { describeResults } from './instructions.js';

/** Which parts of a history are left to the template. The plan writes the others into messages' content. */
export interface HistoryStyle {
  readonly format: Format;
  readonly calls: boolean;
  /** Calls in a turn that has text too. */
  readonly callsWithText: boolean;
  readonly parallelCalls: boolean;
  readonly results: boolean;
  /** Past answers are shown in the envelope, as the model wrote them. */
  readonly enveloped?: boolean;
}

interface Exchange extends PastCall {
  readonly call: ToolCall;
  readonly result?: ToolMessage;
}

/** Rewrites a history so that the template prints all of it, with results in the order of their calls. */
export function arrangeHistory(messages: readonly Message[], style: HistoryStyle): Message[] {
  const arranged: Message[] = [];
  let callCount = 0;
  for (let at = 0; at < messages.length; ) {
    const message = messages[at++];
    if (message.role === 'tool') arranged.push(asUserTurn([message], style));
    else if (message.role !== 'assistant') arranged.push(message);
    else if (!message.tool_calls?.length) arranged.push(arrangeAnswer(message, style));
    else {
      const results: ToolMessage[] = [];
      while (messages[at]?.role === 'tool') results.push(messages[at++] as ToolMessage);
      const exchanges = message.tool_calls.map((call) => pair(call, callCount++, results, style.format));
      arranged.push(...arrangeCalls(message, exchanges, style));
      if (results.length > 0) arranged.push(asUserTurn(results, style));
    }
  }
  return arranged;
}

function arrangeAnswer({ tool_calls: _, refusal, ...message }: AssistantMessage, { enveloped }: HistoryStyle): Message {
  if (!enveloped) return { ...message, content: message.content || refusal || '' };
  return { ...message, content: writeValue(refusal ? { refusal } : { text: textOf(message.content) }) };
}

/** Takes a call's result out of `results`, and gives both an id that the template accepts. */
function pair(call: ToolCall, index: number, results: ToolMessage[], format: Format): Exchange {
  const { name } = call.function;
  const id = format.callId?.({ id: call.id, name }, index) ?? call.id;
  const at = results.findIndex((result) => result.tool_call_id === call.id);
  const result = at < 0 ? undefined : { ...results.splice(at, 1)[0], tool_call_id: id, name };
  return { id, index, name, input: inputOf(call), call: { ...call, id }, result };
}

/** A stored call's input. */
export function inputOf({ function: { name, arguments: written } }: ToolCall): PastCall['input'] {
  try {
    const input: unknown = typeof written === 'string' ? JSON.parse(written.trim() || '{}') : (written ?? {});
    if (isObject(input) && !isDeeperThan(input, LIMITS.valueDepth)) return input;
  } catch {
    // Reported below, like any other text that is not an object.
  }
  const message = `The history has a call to "${name}" whose arguments are not a JSON object, or nest too deep. Mend or remove it.`;
  throw new ToolmaskError('invalid-message', message, { tool: name });
}

/** Where calls cannot share a turn, each is followed by its result. */
function arrangeCalls(message: AssistantMessage, exchanges: Exchange[], style: HistoryStyle): Message[] {
  const turns = style.parallelCalls ? [exchanges] : exchanges.map((exchange) => [exchange]);
  return turns.flatMap((turn, index) => {
    const results = turn.flatMap(({ result }) => result ?? []);
    const calls = callTurn(index === 0 ? message : { role: 'assistant' }, turn, style);
    return [calls, ...(style.results || results.length === 0 ? results : [asUserTurn(results, style)])];
  });
}

function callTurn({ tool_calls: _, ...message }: AssistantMessage, turn: Exchange[], style: HistoryStyle): Message {
  const text = textOf(message.content);
  const hasText = text.trim() !== '';
  if (style.calls && (style.callsWithText || !hasText)) return { ...message, tool_calls: turn.map(({ call }) => call) };
  const { forms } = style.format;
  const form = (hasText && forms.find(({ leading }) => !leading)) || forms[0];
  const said = text && style.enveloped ? writeValue({ text }) : text;
  return { ...message, content: joinContent([said, writeCalls(form, turn, trusted)], '\n') };
}

function asUserTurn(results: readonly ToolMessage[], { enveloped }: HistoryStyle): Message {
  return { role: 'user', content: describeResults(results, enveloped) };
}
