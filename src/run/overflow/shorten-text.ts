/**
 * Makes a tool's result shorter in a way that misleads no model. Both ends stay, since a log says last how it went.
 * JSON stays valid, a list keeps whole items, and a note in the place of what is missing says how much that is. JSON is
 * cut as text and never parsed and written again, since that would round a long id and reorder keys.
 */

/** About the length of a note. No value is cut to less. */
const NOTE_LENGTH = 60;
/** Each level reads its text again, so below this depth a value is left out whole. */
const MAX_DEPTH = 12;

const note = (shown: number, total: number, unit: string) =>
  `[Too long to show: ${total - shown} of ${total} ${unit} are left out]`;

/** Gives `text` in about `length` characters, notes included. */
export function shortenText(text: string, length: number, depth = 0): string {
  if (text.length <= Math.max(length, NOTE_LENGTH)) return text;
  return isJsonContainer(text) ? shortenJson(withoutSpace(text), length, depth) : shortenLines(text, length, depth);
}

/** The most that each of these sizes may keep, so that the small ones stay whole and the sum is within `budget`. */
export function fairShare(sizes: readonly number[], budget: number): number {
  let left = budget;
  for (const [index, size] of sizes.toSorted((a, b) => a - b).entries()) {
    const share = left / (sizes.length - index);
    if (size > share) return Math.max(Math.floor(share), 0);
    left -= size;
  }
  return Infinity;
}

function isJsonContainer(text: string): boolean {
  try {
    return /^\s*[[{]/.test(text) && Boolean(JSON.parse(text));
  } catch {
    return false;
  }
}

/** How many of the first pieces fit, with a separator after each. */
function countWithin(pieces: readonly string[], length: number): number {
  let used = 0;
  const over = pieces.findIndex((piece) => {
    used += piece.length + 1;
    return used > length;
  });
  return over < 0 ? pieces.length : over;
}

function shortenLines(text: string, length: number, depth: number): string {
  const lines = text.trimEnd().split('\n');
  if (lines.length > 1) {
    const shortenLine = (line: string, room: number) => shortenText(line, room, depth);
    return bothEnds(lines, length, shortenLine, (...counts) => note(...counts, 'lines')).join('\n');
  }
  const [line] = lines;
  if (line.length <= length) return line;
  const half = Math.max((length - NOTE_LENGTH) >> 1, 0);
  // A word or a number that is cut would read as another one.
  const start = line.slice(0, half + 1).replace(/\s\S{0,40}$|[\ud800-\udbff]$/, '');
  const end = line.slice(line.length - half - 1).replace(/^\S{0,40}\s|^[\udc00-\udfff]/, '');
  return `${start} ${note(start.length + end.length, line.length, 'characters')} ${end}`;
}

function shortenJson(json: string, length: number, depth: number): string {
  if (json.length <= Math.max(length, NOTE_LENGTH)) return json;
  if (depth > MAX_DEPTH) return JSON.stringify(note(0, json.length, 'characters'));
  if (json[0] === '"') {
    const text: string = JSON.parse(json);
    return JSON.stringify(shortenText(text, Math.floor((length * text.length) / json.length), depth + 1));
  }
  if (json[0] === '[') {
    const shortenItem = (item: string, room: number) => shortenJson(item, room, depth + 1);
    return `[${bothEnds(membersOf(json), length, shortenItem, (...counts) => `"${note(...counts, 'items')}"`)}]`;
  }
  if (json[0] !== '{') return json;

  const entries = membersOf(json);
  const shortenEntry = (entry: string, room: number) => {
    const valueAt = endOfString(entry, 0) + 1;
    return entry.slice(0, valueAt) + shortenJson(entry.slice(valueAt), room - valueAt, depth + 1);
  };
  const sizes = entries.map((entry) => entry.length + 1);
  const share = fairShare(sizes, length);
  // An object keeps all of its fields, since one may matter, such as the total behind a list. If it has too many fields
  // for that, it is shortened as a list is.
  if (share >= 2 * NOTE_LENGTH) return `{${entries.map((entry) => shortenEntry(entry, share))}}`;
  return `{${bothEnds(entries, length, shortenEntry, (...counts) => `"...":"${note(...counts, 'fields')}"`)}}`;
}

/**
 * Keeps as many whole members as fit, from the start and from the end, with a note between them. A long member, such as
 * data behind a heading, must not leave most of an end's room empty, so it is shortened to fill that.
 */
function bothEnds(
  members: readonly string[],
  length: number,
  shorten: (member: string, length: number) => string,
  noteFor: (shown: number, total: number) => string,
): string[] {
  const take = (from: readonly string[], room: number) => {
    const kept = from.slice(0, countWithin(from, room));
    const left = room - sizeOf(kept);
    const isTooEmpty = kept.length < from.length && left > room / 2 && left >= 2 * NOTE_LENGTH;
    return isTooEmpty ? [...kept, shorten(from[kept.length], left)] : kept;
  };
  const room = length - NOTE_LENGTH;
  const forEnd = Math.max(room / 2, room - sizeOf(members.slice(0, -1)));
  const end = take(members.slice(1).reverse(), forEnd).reverse();
  const start = take(members.slice(0, members.length - end.length), room - sizeOf(end));
  const shown = start.length + end.length;
  return [...start, ...(shown < members.length ? [noteFor(shown, members.length)] : []), ...end];
}

const sizeOf = (members: readonly string[]) => members.reduce((sum, member) => sum + member.length + 1, 0);

/** The place after the JSON string that opens at `start`. */
function endOfString(json: string, start: number): number {
  let at = start + 1;
  while (json[at] !== '"') at += json[at] === '\\' ? 2 : 1;
  return at + 1;
}

function withoutSpace(json: string): string {
  const pieces: string[] = [];
  let from = 0;
  for (let at = 0; at < json.length; ) {
    if (json[at] === '"') at = endOfString(json, at);
    else if (json[at++] <= ' ') {
      pieces.push(json.slice(from, at - 1));
      from = at;
    }
  }
  return pieces.join('') + json.slice(from);
}

/** The text of each item of an array, or of each `"key":value` of an object. */
function membersOf(json: string): string[] {
  const members: string[] = [];
  for (let at = 1, from = 1, depth = 0; at < json.length; ) {
    const character = json[at];
    if (depth === 0 && (character === ',' || at === json.length - 1)) {
      members.push(json.slice(from, at));
      from = at + 1;
    } else if (character === '[' || character === '{') depth++;
    else if (character === ']' || character === '}') depth--;
    at = character === '"' ? endOfString(json, at) : at + 1;
  }
  return members;
}
