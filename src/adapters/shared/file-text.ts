/** Kinds of file that are never text, though a short one may hold only letters. SVG is the one image that is text. */
const BINARY_TYPE = /^(?:image(?!\/svg)|audio|video|font|application\/pdf)/i;
/** Any control character but those that lay text out or colour it. */
// biome-ignore lint/suspicious/noControlCharactersInRegex: the escape character starts a colour code in a log.
const BINARY_CHARACTER = /[^\P{Cc}\s\u{1b}]/u;

/**
 * The text of a file, or undefined if it is not text. `data` is bytes, base64 or a `data:` URL. The bytes decide, since
 * text comes under many media types, and often under none.
 */
export function fileText(data: Uint8Array | string, mediaType = ''): string | undefined {
  try {
    const [, urlType = '', payload] = (typeof data === 'string' && /^data:([^,]*),(.*)$/is.exec(data)) || [];
    if (BINARY_TYPE.test(mediaType) || BINARY_TYPE.test(urlType)) return undefined;
    if (payload !== undefined && !/;base64$/i.test(urlType)) return decodeURIComponent(payload);

    const bytes = typeof data === 'string' ? fromBase64(payload ?? data) : data;
    const text = new TextDecoder(encodingOf(bytes, `${mediaType};${urlType}`), { fatal: true }).decode(bytes);
    return BINARY_CHARACTER.test(text) ? undefined : text;
  } catch {
    return undefined;
  }
}

/** A file's text under its name, by which a message may refer to it. */
export function underName(text: string, filename: string | undefined): string {
  return filename ? `[file: ${filename}]\n${text}` : text;
}

function fromBase64(base64: string): Uint8Array {
  const characters = atob(base64.replaceAll('-', '+').replaceAll('_', '/'));
  return new Uint8Array(characters.length).map((_, index) => characters.charCodeAt(index));
}

function encodingOf([first, second]: Uint8Array, mediaType: string): string {
  if (first === 0xff && second === 0xfe) return 'utf-16le';
  if (first === 0xfe && second === 0xff) return 'utf-16be';
  return /;\s*charset="?([\w-]+)/i.exec(mediaType)?.[1] ?? 'utf-8';
}
