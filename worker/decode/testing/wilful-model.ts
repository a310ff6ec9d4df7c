import { escapePattern } from '../../../src/formats/wording.js';
import { byteVocabulary, qwenVocabulary } from '../../../src/mask/testing/vocabularies.js';
import { createWorkerEngine } from '../../../src/model/worker-engine.js';
import { createModel } from '../../../src/run/model.js';
import { samplingOf } from '../../load/model-facts.js';
import { Session } from '../../requests/session.js';
import { Tokenizer } from '../../tokens/tokenizer.js';
import { bytesOf, spellingOf } from '../bytes.js';
import { FakeModel } from './fake-model.js';

const CONTEXT = 4096;
const UNWANTED = -40;

/** A token for each byte, and a control token for each of `markers`. Its tokeniser picks those out of any text. */
function spelling(markers: string[]) {
  const { vocabulary, end, idOf } = byteVocabulary({ special: markers });
  const all = [...markers, '<end>'];
  const pattern = RegExp(`(${all.map(escapePattern).join('|')})`);
  const encode = (text) =>
    text.split(pattern).flatMap((part, index) => (index % 2 ? idOf(part) : [...new TextEncoder().encode(part)]));
  return { vocabulary, encode, end, markers: new Map(all.map((marker) => [marker, idOf(marker)])) };
}

/**
 * The whole library over a model that knows what it wants to write, whatever the mask allows. `wishes` gives, for a
 * prompt and the count of turns before it, an object of whole replies and their weights. Off them, it wants nothing.
 * It has Qwen's tokens, or with `markers` only those and bytes, which is far quicker.
 */
export function wilfulModel(
  template,
  wishes,
  { isRecurrent = false, markers: spellings = undefined, openContext = undefined } = {},
) {
  const tokens = spellings ? spelling(spellings) : { ...qwenVocabulary(), markers: new Map() };
  const { vocabulary, encode, end, markers } = tokens;
  const backend = new FakeModel({ batchSize: 64, isRecurrent });
  const prompts: string[] = [];
  let promptLength = 0;
  let replies = [];

  backend.logitsFor = (hash, values) => {
    const written = values
      .slice(promptLength)
      .map((token) => spellingOf(vocabulary, token))
      .join('');
    const weights = new Map();
    for (const { bytes, weight, starts } of replies) {
      const token = bytes.startsWith(written) ? (starts.get(written.length) ?? encode(bytes[written.length])[0]) : -1;
      if (token >= 0) weights.set(token, (weights.get(token) ?? 0) + weight);
    }
    const logits = new Float32Array(vocabulary.size).fill(UNWANTED);
    // The weights depend a little on all that the model holds, so a stale token shows.
    for (const [token, weight] of weights) logits[token] = Math.log(weight) + ((hash + token) % 100) / 10_000;
    return logits;
  };

  const session = new Session({
    backend,
    openContext,
    lexicon: { vocabulary, markers, unused: new Set(), end: [end], suppressed: [] },
    tokenizer: new Tokenizer(encode, markers),
    contextSize: CONTEXT,
    cacheBytes: 0,
    stored: { list: async () => [] },
    sampling: samplingOf({}),
  });
  async function generate(request, onOutput) {
    const prompt = request.parts.map(({ text }) => text).join('');
    replies = Object.entries(wishes(prompt, prompts.length)).map((wish) => toReply(wish, tokens));
    prompts.push(prompt);
    promptLength = await session.countTokens(request);
    return session.generate(request, { shouldStop: async () => false, onOutput });
  }
  const connection = {
    closed: new AbortController().signal,
    call: (work) => work(session),
    request: (_, work, onOutput) => work({ generate: (request) => generate(request, onOutput) }, 0),
  };
  const info = { contextSize: CONTEXT, images: false };
  return { model: createModel({ engine: createWorkerEngine(connection, CONTEXT), template, info }), prompts, backend };
}

/** `starts` has the token that begins at each byte offset. */
function toReply([text, weight], { vocabulary, encode, end }) {
  const starts = new Map();
  let offset = 0;
  for (const token of [...encode(text), end]) {
    starts.set(offset, token);
    offset += spellingOf(vocabulary, token).length;
  }
  return { bytes: bytesOf(text), weight, starts };
}
