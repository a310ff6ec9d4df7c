import { computed, type Signal, signal } from '@preact/signals';
import { type Model, type TokenReport, ToolmaskError } from 'toolmask';
import { compileSchema } from 'toolmask/core';
import { deactivateIfDead } from '../models/active-model.js';
import { timeTokens } from '../models/speed.js';
import { messageOf } from '../ui/format.js';
import { EXAMPLES, type Example, layOut } from './examples.js';

const MAX_TOKENS = 200;

/** One side of the comparison. */
export interface Attempt {
  state: 'idle' | 'queued' | 'running' | 'valid' | 'invalid' | 'cut-off' | 'stopped' | 'failed';
  tokens: readonly TokenReport[];
  problem?: string;
}

type Schema = Parameters<typeof compileSchema>[0];
type Compiled = { schema: Schema; report: ReturnType<typeof compileSchema>['report']; problem?: undefined };

const IDLE: Attempt = { state: 'idle', tokens: [] };

export const exampleName = signal('');
export const schemaText = signal('');
export const prompt = signal('');
export const masked = signal(IDLE);
export const unmasked = signal(IDLE);
export const running = signal<AbortController>();

export const compiled = computed((): Compiled | { problem: string } => {
  try {
    const schema: Schema = JSON.parse(schemaText.value);
    // The same rule for undeclared keys as `generateObject` has.
    return { schema, report: compileSchema(schema, { undeclaredKeys: 'forbid' }).report };
  } catch (error) {
    return { problem: error instanceof SyntaxError ? `This is not JSON. ${error.message}` : messageOf(error) };
  }
});

export function showExample(example: Example): void {
  exampleName.value = example.name;
  schemaText.value = layOut(example.schema);
  prompt.value = example.prompt;
  masked.value = unmasked.value = IDLE;
}
showExample(EXAMPLES[0]);

/** Generates with the mask and then without it. Prompt and seed are the same, so the mask is the only difference. */
export async function compare(model: Model, schema: Schema): Promise<void> {
  const abort = new AbortController();
  const request = { schema, prompt: prompt.value, seed: Math.floor(Math.random() * 2 ** 31), signal: abort.signal };

  async function generate(attempt: Signal<Attempt>, constrain: boolean): Promise<void> {
    const update = (change: Partial<Attempt>): void => {
      attempt.value = { ...attempt.value, ...change };
    };
    const time = timeTokens();
    const onToken = (token: TokenReport): void => {
      time(token);
      update({ tokens: [...attempt.value.tokens, token] });
    };
    update({ state: 'running' });
    try {
      await model.generateObject({
        ...request,
        constrain,
        onToken,
        maxTokens: MAX_TOKENS,
        maxRetries: 0,
        thinking: false,
      });
      update({ state: 'valid' });
    } catch (error) {
      update(verdictOn(error));
      if (error instanceof ToolmaskError) deactivateIfDead(error);
    }
  }

  running.value = abort;
  masked.value = unmasked.value = { ...IDLE, state: 'queued' };
  await generate(masked, true);
  await generate(unmasked, false);
  running.value = undefined;
}

function verdictOn(error: unknown): Pick<Attempt, 'state' | 'problem'> {
  if (!(error instanceof ToolmaskError)) return { state: 'failed', problem: messageOf(error) };
  switch (error.code) {
    case 'aborted':
    case 'disposed':
      return { state: 'stopped' };
    case 'max-retries':
      // With no retries allowed, this wraps what the validator found in the one attempt.
      return { state: 'invalid', problem: messageOf(error.cause) };
    case 'max-tokens':
      return { state: 'cut-off', problem: `The value was not finished after ${MAX_TOKENS} tokens.` };
    default:
      return { state: 'failed', problem: error.message };
  }
}
