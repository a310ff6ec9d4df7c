import { ToolmaskError } from '../../errors.js';
import { throwIfStopped, unlessStopped, withLinkedController } from '../../run/async/abort.js';
import type { Ending, Engine, EngineOptions, EngineOutput, EnginePrompt, EngineTurn, Usage } from '../../run/engine.js';
import { noUsage } from '../../run/usage.js';

/** The pieces of text in which a turn arrives. */
type Script = (turn: EngineTurn, options: EngineOptions) => AsyncIterable<string>;

const tokensOf = ({ parts }: EnginePrompt) => parts.reduce((sum, { text }) => sum + [...text].length, 0);

/** An engine that says what a script tells it to, whatever the mask allows. Each character is one token. */
export class ScriptedEngine implements Engine {
  readonly contextSize: number;
  readonly #script: Script;
  readonly #life = new AbortController();
  readonly closed = this.#life.signal;
  #lastRequest: Promise<unknown> = Promise.resolve();

  constructor(script: Script, contextSize: number) {
    this.#script = script;
    this.contextSize = contextSize;
  }

  close(reason = new ToolmaskError('disposed', 'The model was disposed of. Make a new one.')): void {
    this.#life.abort(reason);
  }

  async countTokens(prompt: EnginePrompt): Promise<number> {
    throwIfStopped(this.closed);
    return tokensOf(prompt);
  }

  /** It has no cache, so there is nothing to read ahead. */
  async prepare(prompt: EnginePrompt): Promise<Usage> {
    throwIfStopped(this.closed);
    return { ...noUsage(), promptTokens: this.#measure(prompt) };
  }

  generate(turn: EngineTurn, options: EngineOptions, onOutput: (output: EngineOutput) => void): Promise<Ending> {
    const earlier = this.#lastRequest;
    const result = withLinkedController([this.closed, options.signal], async ({ signal }): Promise<Ending> => {
      const usage = noUsage();
      try {
        await unlessStopped(signal, earlier);
        throwIfStopped(signal);
        usage.promptTokens = this.#measure(turn);
        const report = (texts: string[]) => {
          const tokens = texts.map((text) => ({ text, kind: 'free' as const }));
          onOutput({ tokens, chances: texts.map(() => 1), text: texts.join(''), usage });
        };
        report([]);
        const limit = Math.min(options.maxTokens ?? Infinity, this.contextSize - usage.promptTokens);
        const pieces = this.#script(turn, options)[Symbol.asyncIterator]();
        while (usage.generatedTokens < limit) {
          const piece = await unlessStopped(signal, pieces.next());
          if (piece.done) return { finish: 'end' };
          const tokens = [...piece.value].slice(0, limit - usage.generatedTokens);
          usage.generatedTokens += tokens.length;
          report(tokens);
          throwIfStopped(signal);
        }
        return { finish: 'length' };
      } catch (thrown) {
        const died = this.closed.aborted && this.closed.reason.code !== 'disposed';
        if (died || !signal.aborted) throw thrown;
        return { finish: 'aborted' };
      }
    });
    this.#lastRequest = Promise.allSettled([earlier, result]).then(() => {});
    return result;
  }

  #measure(prompt: EnginePrompt): number {
    const tokens = tokensOf(prompt);
    if (tokens < this.contextSize) return tokens;
    throw new ToolmaskError(
      'context-overflow',
      `The prompt has ${tokens} tokens, and the context holds ${this.contextSize}. Shorten it, or raise \`contextSize\`.`,
    );
  }
}
