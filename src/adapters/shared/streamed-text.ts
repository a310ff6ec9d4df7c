/** Neither protocol can take back text that it has sent. So a retry's text must go on from what the client has. */
import { ToolmaskError } from '../../errors.js';
import type { ObjectEvent } from '../../plan/object-turn.js';
import { isObject } from '../../schema/json.js';
import { InputWriter } from './input-writer.js';

export interface StreamedText {
  /** Gives the text to send for an event. */
  add(event: ObjectEvent): string;
  retry(): void;
  /** Gives the last of the text, for a valid object. */
  end(value: unknown): string;
}

/** A retry that starts with the words that were sent does not send them again. Any other starts a new paragraph. */
export function streamedProse(): StreamedText {
  let sent = '';
  let written = '';
  return {
    add(event) {
      if (event.type !== 'text') return '';
      written += event.text;
      if (sent.startsWith(written)) return '';
      const piece = written.startsWith(sent) ? written.slice(sent.length) : `\n\n${written.trimStart()}`;
      sent = written;
      return piece;
    },
    retry() {
      written = '';
    },
    end: () => '',
  };
}

/** An object is sent as a call's input is, so that a retry can overwrite it. Any other value waits until it is valid. */
export function streamedObject(): StreamedText {
  const writer = new InputWriter();
  return {
    add: (event) => (event.type === 'partial' && isObject(event.value) ? writer.add(event.value) : ''),
    retry() {},
    end(value) {
      const rest = writer.end(value);
      if (rest !== undefined) return rest;
      const problem = 'The model took back a field of the object that was already sent. Ask again without streaming.';
      throw new ToolmaskError('invalid-input', problem);
    },
  };
}
