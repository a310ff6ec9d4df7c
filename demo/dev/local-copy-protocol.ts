/** What the page and the development server say to each other about the model that the server converts. */

/** A GET gives the `LocalCopyStatus`. A POST starts the work, if it is needed, and gives the status too. */
export const STATUS_PATH = '/local-copy/status';
export const FILE_PATH = '/local-copy/granite-4.0-350m-Q8_0.gguf';

export type LocalCopyStatus =
  | { readonly state: 'absent' | 'ready' }
  | { readonly state: 'making'; readonly step: 'download' | 'convert'; readonly share?: number }
  | { readonly state: 'failed'; readonly problem: string };
