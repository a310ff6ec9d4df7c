import { messageOf, ToolmaskError } from '../src/errors.js';
import { holdLifeLock } from './liveness.js';
import type { LoadListeners } from './load/launch.js';
import { load, loadEmbedder } from './load/load.js';
import type { Running } from './load/recover.js';
import type { Failure, Loaded, WorkerApi, WorkerEvent } from './protocol.js';
import { type Embedder, embedTexts } from './requests/embedder.js';
import { nextTask, Queue } from './requests/queue.js';
import type { Requester, Session } from './requests/session.js';

/** Makes the object that the page calls. Requests wait in one queue, and `post` sends events back to the page. */
export function createApi(post: (event: WorkerEvent) => void): WorkerApi {
  const queue = new Queue();
  const running = new Map<number, { isAborted: boolean }>();
  // A worker holds either a chat model or an embedder. The page sends no other request before the load has ended.
  let session: Running<Session>;
  let embedder: Running<Embedder>;

  async function listeners(): Promise<LoadListeners> {
    const lock = await holdLifeLock();
    if (lock) post({ event: 'alive', lock });
    return {
      onProgress: (progress) => post({ event: 'progress', progress }),
      onDeath: (error) => post({ event: 'died', failure: toFailure(error) }),
      alarm: lock,
    };
  }

  function abortable<T>(id: number, work: (requester: Requester) => Promise<T>): Promise<T> {
    const request = { isAborted: false };
    running.set(id, request);
    const requester: Requester = {
      shouldStop: () => nextTask().then(() => request.isAborted),
      onOutput: (output) => post({ event: 'output', request: id, output }),
    };
    return work(requester).finally(() => running.delete(id));
  }

  const inTurn = <T, Result>(engine: Running<T>, job: (current: T) => Promise<Result>): Promise<Result> =>
    queue.add(() => engine.use(job));

  return {
    async load(request) {
      let latest!: Loaded;
      session = await load(request, await listeners(), (loaded) => {
        latest = loaded;
        if (session) post({ event: 'moved', loaded });
      });
      return latest;
    },
    async loadEmbedder(request) {
      const result = await loadEmbedder(request, await listeners());
      embedder = result.embedder;
      return result.loaded;
    },
    embed: ({ id, texts }) =>
      abortable(id, ({ shouldStop }) => embedTexts(texts, (step) => inTurn(embedder, step), shouldStop)),
    prepare: (request) =>
      abortable(request.id, (requester) => session.use((it) => queue.addInBackground(it.prepare(request, requester)))),
    choose: (request) => abortable(request.id, (requester) => inTurn(session, (it) => it.choose(request, requester))),
    countTokens: (prompt) => inTurn(session, (it) => it.countTokens(prompt)),
    generate: (request) =>
      abortable(request.id, (requester) => inTurn(session, (it) => it.generate(request, requester))),
    abort(id) {
      const request = running.get(id);
      if (request) request.isAborted = true;
    },
  };
}

/** Anything but a `ToolmaskError` is a fault of the engine, since the worker runs none of the app's code. */
export function toFailure(error: unknown): Failure {
  if (error instanceof ToolmaskError) return { code: error.code, message: error.message };
  return { code: 'engine-failed', message: `The engine failed: ${messageOf(error)}` };
}
