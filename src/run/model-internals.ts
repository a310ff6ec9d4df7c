import type { ChatTemplate } from '../template/template.js';
import type { Engine } from './engine.js';

/** What a chat needs of its model. */
export interface ModelInternals {
  readonly engine: Engine;
  readonly template: ChatTemplate;
  readonly takesImages: boolean;
}
