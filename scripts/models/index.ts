export { type RandomModelOptions, randomModel } from './random-model.js';
export { MODEL_SIZES, type ModelSize, realModel, WEIGHT_TYPES } from './real-model.js';
