import { type ErrorCode, messageOf, ToolmaskError } from '../../errors.js';
import { anySignal } from '../../run/async/abort.js';
import type { Stream } from '../../run/async/stream.js';
import type { ModelOrLoader } from '../../run/model.js';
import type { AdapterOptions } from '../shared/adapter-options.js';
import { AdapterSession } from '../shared/adapter-session.js';
import type { AnswerDelta, Completion } from '../shared/answer.js';
import { complete } from '../shared/completion.js';
import { toReadable } from '../shared/to-readable.js';
import { CallChunks, toolCalls } from './call-chunks.js';
import { CallGate } from './call-gate.js';
import { type OpenAiRequest, readOpenAiRequest } from './read-request.js';

export type { AdapterOptions };

/** These faults are the request's, and get the status 400. Any other comes from the model or from loading it. */
const REQUEST_FAULTS: readonly ErrorCode[] = [
  'invalid-option',
  'invalid-message',
  'invalid-tool',
  'invalid-schema',
  'unsatisfiable-schema',
  'limit-exceeded',
  'template-failed',
  'unsupported-content',
  'context-overflow',
];

/**
 * A `fetch` that answers OpenAI's chat completions from a local model, and never uses the network. It takes a model as
 * `createChat` does.
 *
 * @example
 * const client = new OpenAI({ fetch: openaiFetch(model), apiKey: 'unused', dangerouslyAllowBrowser: true });
 */
export function openaiFetch(
  model: ModelOrLoader,
  defaults: AdapterOptions = {},
): (input: string | URL | Request, init?: RequestInit) => Promise<Response> {
  const session = new AdapterSession(model, defaults);
  return async (input, init) => {
    const request = new Request(input, init);
    // A Request's signal stops following the caller's once the Request is collected.
    const callerSignal = init?.signal ?? (input instanceof Request ? input.signal : undefined);
    const cancellation = new AbortController();
    const signal = anySignal(cancellation.signal, callerSignal);

    const { pathname } = new URL(request.url);
    if (request.method !== 'POST' || !pathname.endsWith('/chat/completions')) {
      const problem = `toolmask answers only POST /chat/completions, not ${request.method} ${pathname}.`;
      return errorResponse(new ToolmaskError('invalid-option', problem), 404);
    }

    try {
      const asked = readOpenAiRequest(await request.text());
      const gate = new CallGate(asked.tools);
      const completion = complete(session, { ...asked, options: { ...asked.options, signal }, gate });
      // Waiting for the first delta lets a bad request get its status, as it does from a server.
      await completion[Symbol.asyncIterator]().next();
      const warnings = completion.warnings();
      const head = {
        id: `chatcmpl-${randomId()}`,
        created: Math.floor(Date.now() / 1000),
        model: session.holder.current?.info.name,
        warnings: warnings.length > 0 ? warnings : undefined,
      };
      if (!asked.stream) return Response.json({ ...head, ...wholeBody(await completion.result) });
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
  const type = REQUEST_FAULTS.includes(code) ? 'invalid_request_error' : 'server_error';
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

async function* chunks(
  stream: Stream<AnswerDelta, Completion>,
  { includeUsage }: OpenAiRequest,
): AsyncGenerator<object> {
  const chunk = (delta: object, reason: string | null = null) => ({
    choices: [{ index: 0, delta, logprobs: null, finish_reason: reason }],
  });
  yield chunk({ role: 'assistant', content: '' });
  let piecesOfReasoning = 0;
  const calls = new CallChunks();
  const callChunk = (call: object) => chunk({ tool_calls: [call] });
  for await (const delta of stream) {
    if (delta.type === 'retry') continue;
    if (delta.type === 'call-delta') yield* calls.add(delta).map(callChunk);
    else yield chunk(delta.type === 'text' ? { content: delta.text } : { reasoning_content: delta.text });
    if (delta.type === 'reasoning') piecesOfReasoning++;
  }
  // OpenAI's client joins the pieces of `content`, but keeps only the last value of a field that it does not know. An
  // empty last piece keeps a fragment out of its message, and changes nothing for a reader that joins them.
  if (piecesOfReasoning > 1) yield chunk({ reasoning_content: '' });
  const completion = await stream.result;
  yield* calls.end(completion).map(callChunk);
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
