import type { Backend } from '../decode/backend.js';
import { MAX_OUTPUTS } from '../decode/predictor.js';
import { Shortlist } from '../kernels/shortlist.js';
import { LlamaContext } from '../llama/context.js';
import type { LlamaModel } from '../llama/model.js';
import { restoreRecurrentState, restoreState, saveRecurrentState, saveState, stateSize } from '../llama/state.js';
import type { Images } from '../requests/images.js';

/** llama.cpp's default. An image must fit in one batch, if its tokens attend to each other. */
const IMAGE_BATCH = 512;
/** A CPU gains nothing from more, and progress is reported after each. */
const CPU_BATCH = 128;

export function batchSizeFor(model: LlamaModel, hasImages: boolean): number {
  return hasImages ? IMAGE_BATCH : (model.gpu?.batchSize ?? CPU_BATCH);
}

/** llama.cpp as the decoding loop's backend. `fullStateSize` is the bytes that a full context's state would take. */
export async function createBackend(
  model: LlamaModel,
  contextSize: number,
  images: Images | undefined,
): Promise<{ backend: Backend; fullStateSize: number }> {
  const batchSize = Math.min(batchSizeFor(model, false), contextSize);
  const context = await LlamaContext.create(model, {
    size: contextSize,
    batchSize: Math.min(batchSizeFor(model, images !== undefined), contextSize),
    maxOutputs: MAX_OUTPUTS,
  });

  // Two steps warm the model up, and show how its state grows and whether it can go back.
  await context.decode([0], 0, { outputs: 1 });
  const sizeOfOne = stateSize(context);
  await context.decode([0], 1, { outputs: 1 });
  const fullStateSize = sizeOfOne + (contextSize - 1) * (stateSize(context) - sizeOfOne);
  const isRecurrent = !context.truncate(1);
  context.clear();

  // Where a shortlist does not settle a token, the step is taken again, which a recurrent state does not allow.
  const shortlist = model.onGpu || isRecurrent ? undefined : new Shortlist(model.runtime.heap, model.vocabularySize);
  let ceiling: number | undefined;
  const backend: Backend = {
    batchSize,
    isRecurrent,
    isInterruptible: context.isInterruptible,
    async decode(tokens, position, options) {
      const decode = () => context.decode(tokens, position, options);
      const isRead = await (shortlist?.during(options.mayShortlist === true, decode) ?? decode());
      ceiling = isRead ? shortlist?.takeCeiling(context.logits(0)) : undefined;
      return isRead;
    },
    get ceiling() {
      return ceiling;
    },
    decodeTile: (tile, position, shouldStop) => (images as Images).decodeTile(context, tile, position, shouldStop),
    logits: (output) => context.logits(output),
    truncate: (position) => context.truncate(position) && (isRecurrent || context.hasStart),
    clear: () => context.clear(),
    stateSize: () => stateSize(context),
    saveState: () => saveState(context),
    restoreState: (state) => restoreState(context, state),
    saveRecurrentState: () => saveRecurrentState(context),
    restoreRecurrentState: (state) => restoreRecurrentState(context, state),
  };
  return { backend, fullStateSize };
}
