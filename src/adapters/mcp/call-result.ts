import { canonical, isObject } from '../../schema/json.js';
import { fileText } from '../shared/file-text.js';

interface ContentFields {
  uri?: string;
  name?: string;
  description?: string;
  mimeType?: string;
  text?: string;
  /** Base64, as `data` in an image or audio, and as `blob` in a resource. */
  data?: string;
  blob?: string;
  annotations?: { audience?: string[] };
}

interface ContentBlock extends ContentFields {
  type: string;
  resource?: ContentFields;
}

export interface CallResult {
  content?: ContentBlock[];
  structuredContent?: unknown;
  isError?: boolean;
}

/** The result as a handler gives it: its output, or a throw if the tool has failed. */
export function outputOrThrow(result: CallResult): unknown {
  const output = outputOf(result);
  if (!result.isError) return output;
  const reason = typeof output === 'string' ? output : JSON.stringify(output);
  throw new Error(reason || 'The tool failed and gave no reason.', { cause: result });
}

/** What the model is to see of a result: its text, its data if there is no text, or both. */
function outputOf({ content = [], structuredContent: data }: CallResult): unknown {
  const texts = content.filter(isForModel).map(textOf);
  const text = texts.join('\n');
  if (data == null) return texts.length === 0 && content.length > 0 ? '[The result is for the user alone.]' : text;
  if (!text) return data;
  return repeats(texts, data) ? text : `${text}\n${JSON.stringify(data)}`;
}

function isForModel({ annotations, resource }: ContentBlock): boolean {
  const audience = (annotations ?? resource?.annotations)?.audience;
  return !audience?.length || audience.includes('assistant');
}

/** Binary data would fill the context with base64, so the model is told only that it is there. */
function textOf(block: ContentBlock): string {
  const { text, data, blob = data, mimeType, uri, name, description } = block.resource ?? block;
  const found = text ?? (blob === undefined ? undefined : fileText(blob, mimeType));
  if (found !== undefined) return found;
  const place = uri ?? mimeType;
  return `[${block.type}: ${name ? `${name}, ` : ''}${place}]${description ? ` ${description}` : ''}`;
}

/** Servers are advised to repeat their data as text, for older clients. */
function repeats(texts: readonly string[], data: unknown): boolean {
  const withoutSpace = (text: string) => text.replace(/\s/g, '');
  if (withoutSpace(texts.join('')).includes(withoutSpace(JSON.stringify(data)))) return true;

  // Data must be an object, so Python's SDK wraps any other value as `result`, and writes a list as one text an item.
  const isWrapped = isObject(data) && Object.keys(data).join() === 'result';
  const spellings = new Set((isWrapped ? [data, data.result] : [data]).map(canonical));
  const values = texts.map(parsedOrAsIs);
  return [...texts, ...values, texts, values].some((value) => spellings.has(canonical(value)));
}

function parsedOrAsIs(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
