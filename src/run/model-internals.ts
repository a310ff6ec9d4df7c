import type { ChatTemplate } from '../template/template.js';
import type { MODEL_WORK } from './chat/model-work.js';
import type { Engine } from './engine.js';

/** The parts of a model that chats and adapters work with, and that apps do not see. */
export interface ModelInternals {
  readonly engine: Engine;
  readonly template: ChatTemplate;
  readonly takesImages: boolean;
  readonly work: typeof MODEL_WORK;
}
