import type { Output, Prompt } from '../../worker/protocol.js';
import { OPEN_AUTOMATON } from '../automaton/open.js';
import type { ToolmaskError } from '../errors.js';
import type { Engine, EngineTurn, GenerateResult, Usage } from '../run/engine.js';
import { whenAborted } from '../run/stopping.js';
import type { Connection } from './connection.js';
import { readImage } from './read-image.js';

/** The engine of a model that a worker has loaded. */
export function createWorkerEngine(connection: Connection, contextSize: number): Engine {
  const listeners = new Map<number, (output: Output) => void>();
  let lastId = 0;
  connection.onEvent = (event) => {
    if (event.event === 'output') listeners.get(event.request)?.(event.output);
  };

  return {
    contextSize,
    closed: connection.closed,
    countTokens: (turn) => connection.call(async (remote) => remote.countTokens(await promptOf(turn))),

    async generate(turn, { signal, onToken, constrain, maxTokens, temperature, seed }, onText) {
      const id = ++lastId;
      const automaton = constrain === false ? OPEN_AUTOMATON : turn.automaton;
      const sampling = Object.fromEntries(
        Object.entries({ temperature, seed }).filter(([, value]) => value !== undefined),
      );
      const request = { id, stop: [...turn.stop], automaton, maxTokens, sampling };
      let usage: Usage = { promptTokens: 0, cachedTokens: 0, generatedTokens: 0, forcedTokens: 0 };
      if (signal?.aborted) return { finish: 'aborted', usage };

      listeners.set(id, (output) => {
        usage = output.usage;
        for (const token of output.tokens) if (!signal?.aborted) onToken?.(token);
        if (output.text && !signal?.aborted) onText(output.text);
      });
      let stopListening: (() => void) | undefined;
      try {
        const finish = await new Promise<GenerateResult['finish']>((resolve, reject) => {
          const onFailure = (error: ToolmaskError) => (error.code === 'disposed' ? resolve('aborted') : reject(error));
          connection
            .call(async (remote) => {
              const prompt = await promptOf(turn, signal);
              return signal?.aborted ? { value: 'aborted' as const } : remote.generate({ ...request, ...prompt });
            })
            .then(resolve, onFailure);
          // An abort settles at once. The worker stops a moment later, before it starts on the next request.
          stopListening =
            signal &&
            whenAborted(signal, () => {
              connection.remote.abort(id);
              resolve('aborted');
            });
        });
        return { finish, usage };
      } finally {
        listeners.delete(id);
        stopListening?.();
      }
    },
  };
}

/** Plain data, with each image's bytes. */
async function promptOf({ parts, images }: EngineTurn, signal?: AbortSignal): Promise<Prompt> {
  return {
    parts: parts.map(({ text, literal }) => ({ text, literal })),
    images: await Promise.all(images.map((url) => readImage(url, signal))),
  };
}

export function pageUrl(): string {
  return globalThis.document?.baseURI ?? location.href;
}
