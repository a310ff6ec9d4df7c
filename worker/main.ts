/** A model's worker: it gets the files, starts the engine thread, and queues requests for it. */
import { expose } from 'comlink';
import { messageOf, ToolmaskError } from '../src/errors.js';
import { holdLifeLock } from './liveness.js';
import { load } from './load.js';
import type { Failure, Outcome, WorkerApi, WorkerEvent } from './protocol.js';
import type { Session } from './session.js';

let session: Session;
let queue: Promise<unknown> = Promise.resolve();
const requests = new Map<number, AbortController>();

function post(event: WorkerEvent): void {
  postMessage(event);
}

function toFailure(error: unknown): Failure {
  if (error instanceof ToolmaskError) return { code: error.code, message: error.message };
  return { code: 'engine-failed', message: `The engine failed: ${messageOf(error)}` };
}

/** The hook holds one turn, so one job runs at a time. */
function enqueue<T>(job: () => Promise<T>): Promise<Outcome<T>> {
  const outcome = queue.then(job).then(
    (value) => ({ value }),
    (error) => ({ failure: toFailure(error) }),
  );
  queue = outcome;
  return outcome;
}

expose({
  load: (request) =>
    enqueue(async () => {
      const lock = await holdLifeLock();
      if (lock) post({ event: 'alive', lock });
      const result = await load(request, {
        onProgress: (progress) => post({ event: 'progress', progress }),
        onDeath: (error) => post({ event: 'died', failure: toFailure(error) }),
      });
      session = result.session;
      return result.loaded;
    }),

  countTokens: (prompt) => enqueue(() => session.countTokens(prompt)),

  generate(request) {
    const { id } = request;
    const controller = new AbortController();
    requests.set(id, controller);
    return enqueue(() =>
      session.generate(request, controller.signal, (output) => post({ event: 'output', request: id, output })),
    ).finally(() => requests.delete(id));
  },

  abort: (id) => requests.get(id)?.abort(),
} satisfies WorkerApi);
