import { computed, type Signal, signal } from '@preact/signals';
import { type Model, type TokenReport, ToolmaskError } from 'toolmask';
import * as z from 'zod/mini';
import { active, deactivateIfDead } from '../models/active-model.js';
import { timeTokens } from '../models/speed.js';
import { countAsWork } from '../models/work.js';
import { keptInTab } from '../storage/kept-in-tab.js';
import { explain } from '../ui/explain.js';
import { messageOf } from '../ui/format.js';
import { checkSchema, type Schema } from './check-schema.js';
import { type Draft, draft } from './drafts.js';

export const TOKEN_LIMITS = [100, 300, 1000, 3000];

/** One side of the comparison. */
export interface Attempt {
  state: 'idle' | 'queued' | 'running' | 'valid' | 'invalid' | 'refused' | 'cut-off' | 'stopped' | 'failed';
  tokens: readonly TokenReport[];
  problem?: string;
}

const IDLE: Attempt = { state: 'idle', tokens: [] };

export const tokenLimit = keptInTab('token-limit', z.literal(TOKEN_LIMITS), 1000);
export const masked = signal(IDLE);
export const unmasked = signal(IDLE);
export const running = signal<AbortController>();

const schemaText = computed(() => draft.value.schema);
export const checked = computed(() => checkSchema(schemaText.value));

const lastRun = signal<Draft & { model: Model }>();
/** Whether the output on show was made for another schema, prompt or model. */
export const isOutOfDate = computed(() => {
  if (!lastRun.value) return false;
  const { schema, prompt, model } = lastRun.value;
  return schema !== draft.value.schema || prompt !== draft.value.prompt || model !== (active.value?.model ?? model);
});

/** Generates with the mask and then without it. Prompt and seed are the same, so the mask is the only difference. */
export async function compare(model: Model, schema: Schema): Promise<void> {
  const abort = new AbortController();
  const maxTokens = tokenLimit.value;
  const seed = Math.floor(Math.random() * 2 ** 31);
  const request = { schema, prompt: draft.value.prompt, seed, maxTokens, signal: abort.signal };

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
      await model.generateObject({ ...request, constrain, onToken, maxRetries: 0, thinking: false });
      update({ state: 'valid' });
    } catch (error) {
      update(verdictOn(error, maxTokens, constrain));
      if (error instanceof ToolmaskError) deactivateIfDead(error);
    }
  }

  running.value = abort;
  lastRun.value = { ...draft.value, model };
  masked.value = unmasked.value = { ...IDLE, state: 'queued' };
  await countAsWork(generate(masked, true).then(() => generate(unmasked, false)));
  running.value = undefined;
}

function verdictOn(error: unknown, maxTokens: number, isMasked: boolean): Pick<Attempt, 'state' | 'problem'> {
  if (!(error instanceof ToolmaskError)) return { state: 'failed', problem: explain(error) };
  switch (error.code) {
    case 'aborted':
    case 'disposed':
      return { state: 'stopped' };
    case 'max-retries':
      // With no retries allowed, this wraps what the validator found in the one attempt.
      if (!isMasked) return { state: 'invalid', problem: messageOf(error.cause) };
      return {
        state: 'refused',
        problem: `${messageOf(error.cause)} No other value is put in its place: an app would ask the model again.`,
      };
    case 'max-tokens':
      return { state: 'cut-off', problem: `The value was not finished at the limit of ${maxTokens} tokens.` };
    default:
      return { state: 'failed', problem: explain(error) };
  }
}
