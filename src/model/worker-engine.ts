import type { Prompt } from '../../worker/protocol.js';
import { OPEN_AUTOMATON } from '../automaton/compile/any-text.js';
import type { ToolmaskError } from '../errors.js';
import type { Engine, EngineOutput, EnginePrompt, ReadingProgress } from '../run/engine.js';
import { noUsage } from '../run/usage.js';
import type { Connection } from './connection.js';
import { readImage } from './read-image.js';
import { pause } from './warm-up.js';

/** The engine of a model that a worker has loaded. */
export function createWorkerEngine(connection: Connection, contextSize: number): Engine {
  return {
    contextSize,
    closed: connection.closed,
    readImage,
    pause,
    countTokens: (prompt) => connection.call(async (remote) => remote.countTokens(await toPlain(prompt))),

    async prepare(prompt, { storeSince, lesson, signal, onProgress }) {
      let usage = noUsage();
      await connection.request(
        signal,
        async (remote, id) => remote.prepare({ id, storeSince, lesson, ...(await toPlain(prompt, signal)) }),
        (output) => {
          usage = output.usage;
          reportProgress(output, onProgress);
        },
      );
      return usage;
    },

    choose: (prompt, question, signal, onProgress) =>
      connection.request(
        signal,
        async (remote, id) => remote.choose({ id, ...question, ...(await toPlain(prompt, signal)) }),
        (output) => reportProgress(output, onProgress),
      ),

    async generate(turn, { signal, flags, constrain, drafts, maxTokens, stop: _, ...sampling }, onOutput) {
      const automaton = constrain === false ? OPEN_AUTOMATON : turn.automaton;
      const request = { automaton, stop: [...turn.stop], drafts, maxTokens, sampling, ...flags };
      const ending = await connection
        .request(
          signal,
          async (remote, id) => remote.generate({ id, ...request, ...(await toPlain(turn, signal)) }),
          onOutput,
        )
        .catch((error: ToolmaskError) => {
          if (error.code !== 'disposed') throw error;
        });
      return ending ?? { finish: 'aborted' };
    },
  };
}

function reportProgress({ read, learnt, usage }: EngineOutput, onProgress?: (progress: ReadingProgress) => void): void {
  if (learnt) onProgress?.(learnt);
  else if (read !== undefined) onProgress?.({ done: read, total: usage.promptTokens });
}

/** The prompt as data that can be sent to the worker, with each image's bytes. It rejects after an abort. */
async function toPlain({ parts, images }: EnginePrompt, signal?: AbortSignal): Promise<Prompt> {
  const plain = {
    parts: parts.map(({ text, literal }) => ({ text, literal })),
    images: await Promise.all(images.map((image) => (typeof image === 'string' ? readImage(image, signal) : image))),
  };
  signal?.throwIfAborted();
  return plain;
}
