import type { Capabilities } from './capabilities.js';
import type { Conversation } from './conversation.js';

/** What a model family needs beyond the rules for every template. */
export interface Quirks {
  /** The template knows the `developer` role, so it is not renamed to `system`. */
  readonly developerRole?: boolean;
  /** Control tokens that have none of a marker's usual shapes. They too stay text in users' text. */
  readonly oddMarkers?: RegExp;
  /** Reshapes the normalised conversation, as llama-server does. */
  adapt?(conversation: Conversation): Conversation;
  /** Mends the rendered prompt's opening of the model's turn, as llama-server does. */
  finish?(prompt: string): string;
  /** Supplies what llama-server leaves out. Only `renderParts` does this. */
  readonly beyondServer?: {
    readonly caps?: Partial<Capabilities>;
    adapt?(conversation: Conversation): Conversation;
  };
}
