import { type ErrorCode, ToolmaskError } from 'toolmask';

const BAD_TEMPLATE = 'This model’s chat format cannot be used here. Choose another model.';
const SITE_FILES = 'A part of this site did not load. Check your connection, and reload the page.';

/** The library's messages tell a programmer what to change. These tell a visitor what to do. */
const EXPLANATIONS: Partial<Record<ErrorCode, string>> = {
  'invalid-source': 'That is not the address of a model. Give a Hugging Face id such as owner/repo, or a whole link.',
  'model-not-found': 'There is no such model. Check the spelling of its address.',
  unauthorized:
    'This model is not public, or its link has expired. Download it from its own page, and open it as a file from disk.',
  'http-error': 'The model’s host has a problem. Try again later.',
  'network-unavailable':
    'The model’s host could not be reached. Check your connection. If that is fine, the host does not let other sites read it: download the file, and open it from disk.',
  'download-interrupted': 'The download broke off. Check your connection, and try again.',
  'not-gguf': 'That is not a whole model file. Choose a file in the GGUF format.',
  'hash-mismatch': 'The file arrived damaged. Download it again.',
  'quota-exceeded': 'There is no room for this model. Remove another on the Models page, or free some disk space.',
  'storage-failed': 'The browser’s storage failed. Close this site’s other tabs, and try again.',
  'unsupported-environment': 'This browser cannot run models. Try a recent Chrome, Edge, Firefox or Safari.',
  'unsupported-model': 'This kind of model cannot run here. Choose another.',
  'invalid-template': BAD_TEMPLATE,
  'template-failed': BAD_TEMPLATE,
  'model-too-large': 'This model is too large for the browser’s memory. Choose a smaller one.',
  'worker-blocked': SITE_FILES,
  'wasm-unavailable': SITE_FILES,
  'device-lost': 'The graphics card stopped answering. Load the model again.',
  'engine-failed': 'The model stopped, perhaps for lack of memory. Close other tabs, and load it again.',
  'context-overflow': 'That is more text than the model can hold. Send something shorter.',
  'max-tokens': 'The reply grew too long and was cut off. Ask for less at a time.',
  repetition: 'The model began to repeat itself, and was cut off. Try other words.',
  'max-turns': 'The model went round in circles, and was stopped. Check the list, and try other words.',
  'max-retries': 'The model could not work out what to do. Try other words.',
  'invalid-message': 'This chat cannot go on. Start a new chat.',
};

/** What went wrong and what to do, in a visitor's words. The error itself goes to the console. */
export function explain(error: unknown): string {
  console.warn(error);
  return (error instanceof ToolmaskError && EXPLANATIONS[error.code]) || 'Something went wrong. Try again.';
}
