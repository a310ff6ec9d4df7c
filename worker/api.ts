import { messageOf, ToolmaskError } from '../src/errors.js';
import type { Embedder } from './embedder.js';
import type { LoadListeners } from './launch.js';
import { holdLifeLock } from './liveness.js';
import { load, loadEmbedder } from './load.js';
import type { Failure, Outcome, WorkerApi, WorkerEvent } from './protocol.js';
import { nextTask, Queue } from './queue.js';
import type { Requester, Session } from './session.js';

/** What the page can ask of a model's worker. */
export function createApi(post: (event: WorkerEvent) => void): WorkerApi {
  const queue = new Queue();
  const running = new Map<number, { isAborted: boolean }>();
  // A worker has one of the two, and the page asks nothing of it until it has loaded.
  let session: Session;
  let embedder: Embedder;

  async function listeners(): Promise<LoadListeners> {
    const lock = await holdLifeLock();
    if (lock) post({ event: 'alive', lock });
    return {
      onProgress: (progress) => post({ event: 'progress', progress }),
      onDeath: (error) => post({ event: 'died', failure: toFailure(error) }),
      alarm: lock,
    };
  }

  function abortable<T>(id: number, work: (requester: Requester) => Promise<T>): Promise<Outcome<T>> {
    const request = { isAborted: false };
    running.set(id, request);
    const requester: Requester = {
      shouldStop: () => nextTask().then(() => request.isAborted),
      onOutput: (output) => post({ event: 'output', request: id, output }),
    };
    return toOutcome(() => work(requester)).finally(() => running.delete(id));
  }

  return {
    load: (request) =>
      toOutcome(async () => {
        const result = await load(request, await listeners());
        session = result.session;
        return result.loaded;
      }),
    loadEmbedder: (request) =>
      toOutcome(async () => {
        const result = await loadEmbedder(request, await listeners());
        embedder = result.embedder;
        return result.loaded;
      }),
    embed: ({ id, texts }) => abortable(id, ({ shouldStop }) => queue.add(() => embedder.embed(texts, shouldStop))),
    prepare: (request) =>
      abortable(request.id, (requester) => queue.addInBackground(session.prepare(request, requester))),
    countTokens: (prompt) => toOutcome(() => queue.add(() => session.countTokens(prompt))),
    generate: (request) => abortable(request.id, (requester) => queue.add(() => session.generate(request, requester))),
    abort(id) {
      const request = running.get(id);
      if (request) request.isAborted = true;
    },
  };
}

function toOutcome<T>(work: () => Promise<T>): Promise<Outcome<T>> {
  return work().then(
    (value) => ({ value }),
    (error) => ({ failure: toFailure(error) }),
  );
}

function toFailure(error: unknown): Failure {
  if (error instanceof ToolmaskError) return { code: error.code, message: error.message };
  return { code: 'engine-failed', message: `The engine failed: ${messageOf(error)}` };
}
