import type { ChatTemplate } from '../template/template.js';
import type { Engine } from './engine.js';

/** The parts of a model that chats and adapters work with, and that apps do not see. */
export interface ModelInternals {
  readonly engine: Engine;
  readonly template: ChatTemplate;
  readonly takesImages: boolean;
}
