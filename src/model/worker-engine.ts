import type { Output, Prompt } from '../../worker/protocol.js';
import { OPEN_AUTOMATON } from '../automaton/open.js';
import type { ToolmaskError } from '../errors.js';
import type { Engine, EngineTurn, GenerateResult, Usage } from '../run/engine.js';
import { whenAborted } from '../run/stopping.js';
import type { Connection } from './connection.js';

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
    countTokens: (turn) => connection.call((remote) => remote.countTokens(promptOf(turn))),

    async generate(turn, { signal, onToken, constrain, maxTokens, temperature, seed }, onText) {
      const id = ++lastId;
      const automaton = constrain === false ? OPEN_AUTOMATON : turn.automaton;
      const request = { id, ...promptOf(turn), stop: [...turn.stop], automaton, maxTokens, temperature, seed };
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
          connection.call((remote) => remote.generate(request)).then(resolve, onFailure);
          // An abort settles at once. The worker ends its batch before it starts on the next request.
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

/** Plain data, and URLs that mean the same in the worker. */
function promptOf({ parts, images }: EngineTurn): Prompt {
  return {
    parts: parts.map(({ text, literal }) => ({ text, literal })),
    images: images.map((url) => (URL.canParse(url, pageUrl()) ? new URL(url, pageUrl()).href : url)),
  };
}

export function pageUrl(): string {
  return globalThis.document?.baseURI ?? location.href;
}
