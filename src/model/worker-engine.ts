import type { Prompt } from '../../worker/protocol.js';
import { OPEN_AUTOMATON } from '../automaton/compile/any-text.js';
import type { ToolmaskError } from '../errors.js';
import type { Engine, EnginePrompt } from '../run/engine.js';
import { noUsage } from '../run/usage.js';
import type { Connection } from './connection.js';
import { readImage } from './read-image.js';

/** The engine of a model that a worker has loaded. */
export function createWorkerEngine(connection: Connection, contextSize: number): Engine {
  return {
    contextSize,
    closed: connection.closed,
    readImage,
    countTokens: (prompt) => connection.call(async (remote) => remote.countTokens(await toPlain(prompt))),

    async prepare(prompt, { store = false, signal }) {
      let usage = noUsage();
      await connection.request(
        signal,
        async (remote, id) => {
          const plain = await toPlain(prompt, signal);
          signal?.throwIfAborted();
          return remote.prepare({ id, store, ...plain });
        },
        (output) => {
          usage = output.usage;
        },
      );
      return usage;
    },

    async generate(turn, { signal, flags, constrain, drafts, maxTokens, stop: _, ...sampling }, onOutput) {
      const automaton = constrain === false ? OPEN_AUTOMATON : turn.automaton;
      const request = { automaton, stop: [...turn.stop], drafts, maxTokens, sampling, ...flags };
      const ending = await connection
        .request(
          signal,
          async (remote, id) => {
            const plain = await toPlain(turn, signal);
            signal?.throwIfAborted();
            return remote.generate({ id, ...request, ...plain });
          },
          onOutput,
        )
        .catch((error: ToolmaskError) => {
          if (error.code !== 'disposed') throw error;
        });
      return ending ?? { finish: 'aborted' };
    },
  };
}

/** The prompt as data that can be sent to the worker, with each image's bytes. */
async function toPlain({ parts, images }: EnginePrompt, signal?: AbortSignal): Promise<Prompt> {
  return {
    parts: parts.map(({ text, literal }) => ({ text, literal })),
    images: await Promise.all(images.map((image) => (typeof image === 'string' ? readImage(image, signal) : image))),
  };
}
