/** For the page: what the engine's tests keep doing. */
import type { GenerateOptions, Model, ToolmaskError } from 'toolmask';
import { tool } from 'toolmask';
import { compilePlan, compileSchema } from 'toolmask/core';

type Turn = Parameters<Model['generate']>[0];

export const tide = {
  type: 'object',
  properties: { port: { enum: ['North', 'South'] }, days: { type: 'integer', minimum: 1, maximum: 9 } },
  required: ['port', 'days'],
} as const;

/** A turn with exactly this prompt. An array's odd items are users' text. With no schema, the output is free. */
export function rawTurn(model: Model, prompt: string | string[], schema?: object): Turn {
  const plan = compilePlan({ template: model.template });
  const open = plan.createTurn({ messages: [{ role: 'user', content: '.' }], thinking: true });
  return {
    parts: [prompt].flat().map((text, index) => ({ text, literal: index % 2 === 1 })),
    stop: [],
    images: [],
    automaton: schema ? compileSchema({ ...schema }, { undeclaredKeys: 'forbid' }).automaton : open.automaton,
  };
}

export async function generate(model: Model, turn: Turn, options: GenerateOptions = {}) {
  const tokens: { text: string; kind: string }[] = [];
  const generation = model.generate(turn, {
    ...options,
    onToken(token) {
      tokens.push(token);
      options.onToken?.(token);
    },
  });
  let text = '';
  for await (const piece of generation) text += piece;
  return { text, tokens, ...(await generation.result) };
}

/** One required call of a small tool, and what the handler got. */
export async function callTide(model: Model, content: Parameters<ReturnType<Model['chat']>['send']>[0] = 'Tide?') {
  const inputs: unknown[] = [];
  const chat = model.chat({ tools: { tide: tool({ input: tide, execute: (input) => inputs.push(input) }) } });
  const options = {
    toolChoice: 'required',
    thinking: false,
    maxCalls: 1,
    maxTurns: 1,
    maxRetries: 0,
    seed: 1,
  } as const;
  const { usage, error } = await chat.send(content, options).result;
  return { inputs, usage, code: error?.code, message: error?.message };
}

export function failureOf(
  pending: Promise<unknown>,
): Promise<{ name: string; code: string; message: string } | 'none'> {
  return pending.then(
    () => 'none' as const,
    ({ name, code, message }: ToolmaskError) => ({ name, code, message }),
  );
}

export function cue(channel: string): void {
  new BroadcastChannel(channel).postMessage(null);
}

/** The data: URL of a PNG of coloured blocks, which is wider than it is high. */
export function picture(seed: number): string {
  const canvas = Object.assign(document.createElement('canvas'), { width: 96, height: 48 });
  const context = canvas.getContext('2d') as CanvasRenderingContext2D;
  for (let block = 0; block < 18; block++) {
    context.fillStyle = `hsl(${(seed * 97 + block * block * seed * 31) % 360} 90% ${20 + ((seed * block * 7) % 60)}%)`;
    context.fillRect(16 * (block % 6), 16 * Math.floor(block / 6), 16, 16);
  }
  return canvas.toDataURL();
}
