/** Puts spaces into `getHTTPStatus` and `read_file`. */
export const spaced = (text: string): string =>
  text.replace(/(\p{Ll})(?=\p{Lu})|(\p{Lu})(?=\p{Lu}\p{Ll}{2})|(\S)[_.](?=\p{L})/gu, '$1$2$3 ');
