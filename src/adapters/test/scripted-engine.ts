import { ToolmaskError } from '../../errors.js';
import { throwIfStopped, unlessStopped, withLinkedController } from '../../run/async/abort.js';
import type { Engine, EnginePrompt, EngineTurn, GenerateOptions, GenerateResult, Usage } from '../../run/engine.js';
import { noUsage } from '../../run/usage.js';

/** The pieces of text in which a turn arrives. */
type Script = (turn: EngineTurn, options: GenerateOptions) => AsyncIterable<string>;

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

  generate(turn: EngineTurn, options: GenerateOptions, onText: (text: string) => void): Promise<GenerateResult> {
    const earlier = this.#lastRequest;
    const result = withLinkedController([this.closed, options.signal], async ({ signal }): Promise<GenerateResult> => {
      const usage = noUsage();
      try {
        await unlessStopped(signal, earlier);
        throwIfStopped(signal);
        usage.promptTokens = this.#measure(turn);
        const limit = Math.min(options.maxTokens ?? Infinity, this.contextSize - usage.promptTokens);
        const pieces = this.#script(turn, options)[Symbol.asyncIterator]();
        while (usage.generatedTokens < limit) {
          const piece = await unlessStopped(signal, pieces.next());
          if (piece.done) return { finish: 'end', usage };
          const tokens = [...piece.value].slice(0, limit - usage.generatedTokens);
          usage.generatedTokens += tokens.length;
          onText(tokens.join(''));
          for (const text of tokens) options.onToken?.({ text, kind: 'free' });
          throwIfStopped(signal);
        }
        return { finish: 'length', usage };
      } catch (thrown) {
        const died = this.closed.aborted && this.closed.reason.code !== 'disposed';
        if (died || !signal.aborted) throw thrown;
        return { finish: 'aborted', usage };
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
