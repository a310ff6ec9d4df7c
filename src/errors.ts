/** Every kind of failure. Later releases may add codes. */
export type ErrorCode =
  // What the app passed in
  | 'invalid-option'
  | 'invalid-message'
  | 'invalid-tool'
  | 'invalid-schema'
  | 'unsatisfiable-schema'
  | 'limit-exceeded'
  | 'invalid-template'
  | 'template-failed'
  | 'unsupported-content'
  | 'not-pending'
  | 'deadlock'
  // What the model wrote
  | 'malformed-output'
  | 'unknown-tool'
  | 'invalid-input'
  | 'missing-call'
  // Why a run ended
  | 'max-tokens'
  | 'max-turns'
  | 'max-retries'
  | 'repetition'
  | 'context-overflow'
  | 'aborted'
  | 'denied'
  | 'tool-failed'
  | 'callback-failed'
  // Getting a model
  | 'invalid-source'
  | 'model-not-found'
  | 'unauthorized'
  | 'http-error'
  | 'network-unavailable'
  | 'download-interrupted'
  | 'not-gguf'
  | 'hash-mismatch'
  | 'quota-exceeded'
  | 'storage-failed'
  // Running a model
  | 'unsupported-environment'
  | 'unsupported-model'
  | 'model-too-large'
  | 'webgpu-unavailable'
  | 'worker-blocked'
  | 'wasm-unavailable'
  | 'device-lost'
  | 'engine-failed'
  | 'disposed';

/** What an error may carry besides its code and its message. */
export interface ErrorDetails {
  /** The tool at fault. */
  readonly tool?: string;
  /** A JSON Pointer to the part of the schema, or of the model's input to a tool, that is at fault. */
  readonly pointer?: string;
  readonly cause?: unknown;
}

/**
 * The one error that toolmask throws. Its `code` is for programs, and its `message` says what to do.
 *
 * @example
 * const model = await loadModel(source).catch((error) => {
 *   if (error instanceof ToolmaskError && error.code === 'network-unavailable') return showOfflineNotice();
 *   throw error;
 * });
 */
export class ToolmaskError extends Error {
  override readonly name: string = 'ToolmaskError';
  readonly code: ErrorCode;
  readonly tool?: string;
  readonly pointer?: string;

  constructor(code: ErrorCode, message: string, { tool, pointer, cause }: ErrorDetails = {}) {
    super(message, cause === undefined ? undefined : { cause });
    this.code = code;
    this.tool = tool;
    this.pointer = pointer;
  }
}

/** The message of anything that can be thrown. */
export function messageOf(thrown: unknown): string {
  return thrown instanceof Error ? thrown.message : String(thrown);
}
