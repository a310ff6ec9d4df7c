export { WEIGHT_TYPES } from './convert.js';
export { type RandomModelOptions, randomModel } from './random-model.js';
export { MODEL_NAMES, ModelUnavailableError, realModel } from './real-model.js';
