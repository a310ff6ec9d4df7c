export { type RandomModelOptions, randomModel } from './random-model.js';
export { MODEL_SIZES, type ModelSize, realModel } from './real-model.js';
