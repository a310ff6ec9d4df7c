import { inputOf, parsedInput } from '../../template/call-input.js';
import { stringify } from '../../template/conversation.js';
import { trusted } from '../../template/literal-text.js';
import type { AssistantMessage, Content, Message, ToolCall, ToolMessage } from '../../template/messages.js';
import { type Pairing, pairResults } from '../../template/pair-results.js';
import type { Format } from '../format.js';
import { type PastCall, writeCalls, writeValue } from './calls.js';
import { joinContent, textOf } from './content.js';
import { describeResults } from './instructions.js';

/** Which parts of a history are left to the template. The plan writes the others into messages' content. */
export interface HistoryStyle {
  readonly format: Format;
  readonly calls: boolean;
  /** Whether the template prints calls in a turn that has text too. */
  readonly callsWithText: boolean;
  readonly parallelCalls: boolean;
  readonly results: boolean;
  /** Whether past answers are shown in the envelope, as the model wrote them. */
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
  const paired = pairResults(messages);
  for (let at = 0; at < paired.length; ) {
    const { message, pairings } = paired[at++];
    if (message.role === 'tool') arranged.push(asUserTurn([message], style));
    else if (message.role !== 'assistant') arranged.push(message);
    else if (pairings.length === 0) arranged.push(arrangeAnswer(message, style));
    else {
      const exchanges = pairings.map((pairing) => exchangeOf(pairing, callCount++, style.format));
      arranged.push(...arrangeCalls(message, exchanges, style));
      const strays: ToolMessage[] = [];
      while (paired[at]?.message.role === 'tool') strays.push(paired[at++].message as ToolMessage);
      if (strays.length > 0) arranged.push(asUserTurn(strays, style));
    }
  }
  return arranged;
}

/** Text that was written in the place of some content's own, after that content's images. */
function withImagesOf(content: Content | null | undefined, text: string): Content {
  return joinContent([Array.isArray(content) ? content.filter(({ type }) => type !== 'text') : '', text], '');
}

function arrangeAnswer({ tool_calls: _, refusal, ...message }: AssistantMessage, { enveloped }: HistoryStyle): Message {
  const content = joinContent([message.content, refusal], '\n');
  if (!enveloped) return { ...message, content };
  return {
    ...message,
    content: withImagesOf(content, writeValue({ [refusal ? 'refusal' : 'text']: textOf(content) })),
  };
}

/** Gives a call and its result an id that the template accepts. */
function exchangeOf({ call, result: given }: Pairing, index: number, format: Format): Exchange {
  const { name } = call.function;
  const id = format.callId?.({ id: call.id, name }, index) ?? call.id;
  const result = given && { ...given, tool_call_id: id, name };
  const input = result ? parsedInput(call) : inputOf(call);
  if (input) return { id, index, name, input, call: { ...call, id }, result };
  // Another client may have stored a call that was cut off. It has its answer, so it only needs to be shown.
  const { arguments: written } = call.function;
  const shown = { invalid_json: typeof written === 'string' ? written : stringify(written) };
  return { id, index, name, input: shown, call: { ...call, id, function: { name, arguments: shown } }, result };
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

function callTurn(
  { tool_calls: _, refusal, ...rest }: AssistantMessage,
  turn: Exchange[],
  style: HistoryStyle,
): Message {
  const message = { ...rest, content: joinContent([rest.content, refusal], '\n') };
  const text = textOf(message.content);
  const hasText = text.trim() !== '';
  if (style.calls && (style.callsWithText || !hasText)) return { ...message, tool_calls: turn.map(({ call }) => call) };
  const { forms } = style.format;
  const form = (hasText && forms.find(({ leading }) => !leading)) || forms[0];
  const said = text && style.enveloped ? writeValue({ text }) : text;
  const written = [said, writeCalls(form, turn, trusted)].filter(Boolean).join('\n');
  return { ...message, content: withImagesOf(message.content, written) };
}

function asUserTurn(results: readonly ToolMessage[], { enveloped }: HistoryStyle): Message {
  return { role: 'user', content: describeResults(results, enveloped) };
}
