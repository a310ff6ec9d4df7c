import { type ErrorCode, messageOf, ToolmaskError } from '../errors.js';
import type { Model } from '../run/model.js';
import type { Stream } from '../run/stream.js';
import { type AdapterOptions, checkDefaults } from './adapter-options.js';
import type { Completion, Delta } from './answer.js';
import { complete } from './completion.js';
import { type ChatRequest, readChatRequest } from './openai-request.js';
import { toReadable } from './to-readable.js';

type Fetch = (input: string | URL | Request, init?: RequestInit) => Promise<Response>;

/** Faults that are not the request's. */
const SERVER_FAULTS: readonly ErrorCode[] = [
  'malformed-output',
  'unknown-tool',
  'invalid-input',
  'missing-call',
  'max-retries',
  'repetition',
  'aborted',
  'device-lost',
  'engine-failed',
  'disposed',
];

/**
 * A `fetch` that answers OpenAI's chat completions from a local model, and never uses the network:
 * `new OpenAI({ fetch: openaiFetch(model), apiKey: 'unused', dangerouslyAllowBrowser: true })`.
 */
export function openaiFetch(model: Model, defaults: AdapterOptions = {}): Fetch {
  const checkedDefaults = checkDefaults(defaults);
  return async (input, init) => {
    const request = new Request(input, init);
    // A Request's signal stops following the caller's once the Request is collected.
    const callerSignal = init?.signal ?? (input instanceof Request ? input.signal : undefined);
    const cancellation = new AbortController();
    const signal = AbortSignal.any([cancellation.signal, ...(callerSignal ? [callerSignal] : [])]);

    const { pathname } = new URL(request.url);
    if (request.method !== 'POST' || !pathname.endsWith('/chat/completions')) {
      const problem = `toolmask answers only POST /chat/completions, not ${request.method} ${pathname}.`;
      return errorResponse(new ToolmaskError('invalid-option', problem), 404);
    }

    try {
      const asked = readChatRequest(await request.text());
      const completion = complete(model, { ...asked, options: { ...asked.options, signal } }, checkedDefaults);
      const head = { id: `chatcmpl-${randomId()}`, created: Math.floor(Date.now() / 1000), model: model.info.name };
      if (!asked.stream) return Response.json({ ...head, ...wholeBody(await completion.result) });

      // Waiting for the first delta lets a bad request get its status, as it does from a server.
      await completion[Symbol.asyncIterator]().next();
      const events = toReadable(serverSentEvents(head, chunks(completion, asked), signal), cancellation);
      return new Response(events, { headers: { 'content-type': 'text/event-stream' } });
    } catch (thrown) {
      signal.throwIfAborted();
      return errorResponse(thrown);
    }
  };
}

const randomId = () => crypto.getRandomValues(new Uint32Array(3)).join('');

function errorBody(thrown: unknown) {
  const code = thrown instanceof ToolmaskError ? thrown.code : 'engine-failed';
  const type = SERVER_FAULTS.includes(code) ? 'server_error' : 'invalid_request_error';
  return { error: { message: messageOf(thrown), type, param: null, code } };
}

function errorResponse(thrown: unknown, status?: number): Response {
  const body = errorBody(thrown);
  return Response.json(body, {
    status: status ?? (body.error.type === 'server_error' ? 500 : 400),
    // The client would repeat a 500, and a local model's faults do not pass with time.
    headers: { 'x-should-retry': 'false' },
  });
}

const finishReason = ({ finish }: Completion) => (finish === 'tool-calls' ? 'tool_calls' : finish);

const toolCalls = ({ calls }: Completion) =>
  calls.map((call) => ({ id: call.id, type: 'function', function: { name: call.name, arguments: call.arguments } }));

const usageBody = ({ usage: { promptTokens, cachedTokens, generatedTokens }, reasoningTokens }: Completion) => ({
  prompt_tokens: promptTokens,
  completion_tokens: generatedTokens,
  total_tokens: promptTokens + generatedTokens,
  prompt_tokens_details: { cached_tokens: cachedTokens },
  completion_tokens_details: { reasoning_tokens: reasoningTokens },
});

function wholeBody(completion: Completion) {
  const { text, reasoning, calls } = completion;
  const message = {
    role: 'assistant',
    content: calls.length > 0 ? text || null : text,
    refusal: null,
    reasoning_content: reasoning || undefined,
    tool_calls: calls.length > 0 ? toolCalls(completion) : undefined,
  };
  const choice = { index: 0, message, logprobs: null, finish_reason: finishReason(completion) };
  return { object: 'chat.completion', choices: [choice], usage: usageBody(completion) };
}

async function* chunks(stream: Stream<Delta, Completion>, { includeUsage }: ChatRequest): AsyncGenerator<object> {
  const chunk = (delta: object, reason: string | null = null) => ({
    choices: [{ index: 0, delta, logprobs: null, finish_reason: reason }],
  });
  yield chunk({ role: 'assistant', content: '' });
  let piecesOfReasoning = 0;
  for await (const { type, text } of stream) {
    if (type === 'reasoning') piecesOfReasoning++;
    yield chunk(type === 'text' ? { content: text } : { reasoning_content: text });
  }
  // OpenAI's client joins the pieces of `content`, but keeps only the last value of a field that it does not know. An
  // empty last piece keeps a fragment out of its message, and changes nothing for a reader that joins them.
  if (piecesOfReasoning > 1) yield chunk({ reasoning_content: '' });
  const completion = await stream.result;
  for (const [index, call] of toolCalls(completion).entries()) yield chunk({ tool_calls: [{ index, ...call }] });
  yield chunk({}, finishReason(completion));
  if (includeUsage) yield { choices: [], usage: usageBody(completion) };
}

async function* serverSentEvents(head: object, bodies: AsyncIterable<object>, signal: AbortSignal) {
  const encoder = new TextEncoder();
  const event = (data: string) => encoder.encode(`data: ${data}\n\n`);
  try {
    for await (const body of bodies) yield event(JSON.stringify({ ...head, object: 'chat.completion.chunk', ...body }));
    yield event('[DONE]');
  } catch (thrown) {
    signal.throwIfAborted();
    yield event(JSON.stringify(errorBody(thrown)));
  }
}
