/**
 * Keeps users' text from becoming markers. Every marker has a bracket or a bar in it. Before rendering, each of those
 * in users' text is swapped for a stand-in, so the template finds no marker there and cannot lose track of one, however
 * it joins, trims or quotes the text. Afterwards, whatever has a marker's shape and holds a stand-in is literal.
 */
import type { PromptPart } from './messages.js';

const DELIMITERS = '<>[]|｜〈〉◁▷';

/** The stand-ins are the noncharacters from U+FDD0, which Unicode keeps for a program's own use. */
const FIRST_STAND_IN = 0xfdd0;
const STAND_IN = /[\ufdd0-\ufdee]/g;
/** Text that has such a noncharacter already gets this and a letter in its place. */
const ESCAPE = '\ufdef';
const ESCAPED = /\ufdef(.)/g;
const ESCAPE_DISTANCE = FIRST_STAND_IN - 0x3400;

const DELIMITER = new RegExp(`[${DELIMITERS.replace(']', '\\]')}]`, 'g');
const NONCHARACTER = /[\ufdd0-\ufdef]/g;

/** No marker has a bracket inside it, so a span of a marker's shape never swallows one of the template's markers. */
const BRACKETS = String.raw`<>[\]〈〉◁▷`;
const NAME = String.raw`[^\s${BRACKETS}]{1,96}`;

/** Text of a marker's shape. */
export const MARKER_SHAPE: RegExp = new RegExp(
  [
    String.raw`<[|｜][^\n${BRACKETS}]{1,96}>`, // <|im_end|>, <｜tool▁sep｜>, <|"|>
    `<${NAME}>`, // </s>, <think>, <turn|>
    String.raw`\[[/|@]?[A-Za-z][\w/|@-]{0,96}\]`, // [INST], [/INST], [|user|]
    String.raw`\[[A-Z][A-Z ]{1,96}\]`, // [BEGIN FINAL RESPONSE]
    String.raw`[[\]][\w!]{0,2}~[\w!]{0,2}[[\]]|\]<\]${NAME}\[>\[`, // MiniMax's ]~b] and ]<]image[>[
    `[〈◁｜]${NAME}?[〉▷｜]`, // ◁think▷, ｜DSML｜
  ].join('|'),
  'g',
);

let secret: string | undefined;

/** Goes before each delimiter of trusted text. It is random and reaches no prompt, so no text can forge it. */
function seal(): string {
  secret ??= `(${crypto.getRandomValues(new Uint32Array(4)).join()})`;
  return secret;
}

const shift = (character: string, distance: number) => String.fromCharCode(character.charCodeAt(0) + distance);

/** Marks text of our own, to be put among users' text: its markers stay markers. It survives joining and trimming. */
export function trusted(text: string): string {
  return unseal(text).replace(DELIMITER, `${seal()}$&`);
}

/** Text as it is spelled, whether trusted or not. */
export function unseal(text: string): string {
  return text.replaceAll(seal(), '');
}

/** Swaps each delimiter that is not trusted for its stand-in. */
export function hide(text: string): string {
  const swap = (piece: string) =>
    piece
      .replace(NONCHARACTER, (found) => ESCAPE + shift(found, -ESCAPE_DISTANCE))
      .replace(DELIMITER, (found) => String.fromCharCode(FIRST_STAND_IN + DELIMITERS.indexOf(found)));
  const [first, ...sealed] = text.split(seal());
  return swap(first) + sealed.map((piece) => piece.charAt(0) + swap(piece.slice(1))).join('');
}

/**
 * Swaps the stand-ins back in a prompt that was rendered from hidden text, and cuts out what must stay literal.
 * `oddMarkers` matches a family's markers that have none of the usual shapes.
 */
export function reveal(hidden: string, oddMarkers?: RegExp): PromptPart[] {
  const markers = oddMarkers ? new RegExp(`${MARKER_SHAPE.source}|${oddMarkers.source}`, 'g') : MARKER_SHAPE;
  const prompt = hidden.replace(STAND_IN, (standIn) => DELIMITERS[standIn.charCodeAt(0) - FIRST_STAND_IN] ?? standIn);
  const parts: PromptPart[] = [];
  let done = 0;
  function cutAt(end: number, literal: boolean): void {
    const text = prompt.slice(done, end).replace(ESCAPED, (_, letter: string) => shift(letter, ESCAPE_DISTANCE));
    if (text) parts.push({ text, literal });
    done = end;
  }
  for (const { index, 0: marker } of prompt.matchAll(markers)) {
    // A delimiter of the template's at either end is left to it, since it may belong to a real marker too.
    const standIns = [...hidden.slice(index, index + marker.length).matchAll(STAND_IN)];
    if (standIns.length === 0) continue;
    cutAt(index + standIns[0].index, false);
    cutAt(index + standIns[standIns.length - 1].index + 1, true);
  }
  cutAt(prompt.length, false);
  return parts;
}
