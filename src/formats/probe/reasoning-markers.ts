/**
 * Finds the markers that a model puts round its reasoning, which cut across families. A template can give them away
 * in four places, tried in this order: round the reasoning of a past answer, at the end of the prompt with thinking on,
 * at its end with thinking off, and in its source.
 */
import { type Grammar, gap, literal, marker, NOTHING, optional, sequence } from '../../automaton/grammar.js';
import { MARKER_SHAPE } from '../../template/literal-text.js';
import type { Message } from '../../template/messages.js';
import { type ChatTemplate, renderProbe } from '../../template/template.js';
import type { Enclosure } from '../format.js';
import { ANSWER, ASSISTANT_ANSWERS, QUESTION, USER_ASKS } from './samples.js';

export interface ProbedFraming {
  /** The markers round reasoning. They are the commonest ones if the template shows none. */
  readonly reasoning: Enclosure;
  /** Whether the template shows that the model reasons. */
  readonly reasons: boolean;
  /** Whether the template has a switch for reasoning that is off unless it is set. */
  readonly offByDefault: boolean;
  /** How a prompt ends when it leaves a block open. Some templates write the first words too. */
  readonly openEnding?: string;
  /** The markers round an answer, if the model is to write any. */
  readonly answer?: Enclosure;
}

/** What a template prints after a user's question. */
interface Printed {
  /** To the end of the prompt, with thinking on and off. */
  readonly on: string;
  readonly off: string;
  /** Up to the text of an earlier answer. */
  readonly beforeAnswer: string;
  /** Up to an answer's reasoning, and from there to its text. Both are empty if the reasoning is not printed. */
  readonly beforeReasoning: string;
  readonly afterReasoning: string;
}

type Pair = readonly [open: string, close: string, openEnding?: string];

const REASONING = 'Some words.';

const NAMES_REASONING = /think|thought|reasoning|inner/i;

const markersIn = (text: string): string[] => text.match(MARKER_SHAPE) ?? [];
const closes = (tag: string): boolean => /\/|(?<![a-z])(end|close|suffix)|^<\w+\|>/i.test(tag);

/** What an opening marker and its closing one have in common. */
const stemOf = (tag: string): string =>
  tag.toLowerCase().replace(/[\W_]|start|begin|end|open|close|prefix|suffix/g, '');

/** The last marker of a text, and the words that follow it. */
function endingOf(text: string): [tag: string, words: string] {
  const tag = markersIn(text).at(-1) ?? '';
  return [tag, text.slice(text.lastIndexOf(tag) + tag.length).trimEnd()];
}

export function probeFraming(template: ChatTemplate): ProbedFraming {
  const print = (thinking: boolean | undefined, ...replies: Message[]): string => {
    const variables = thinking === undefined ? {} : { enable_thinking: thinking };
    return renderProbe(template, { messages: [USER_ASKS, ...replies], variables });
  };
  const between = (text: string, first: string, last = '$'): string =>
    new RegExp(`${first}(.*?)${last}`, 's').exec(text)?.[1] ?? '';

  const [on, off, unset] = [true, false, undefined].map((thinking) => print(thinking));
  const reasoned = print(true, { role: 'assistant', content: ANSWER, reasoning_content: REASONING });
  const printed: Printed = {
    on: between(on, QUESTION),
    off: between(off, QUESTION),
    beforeAnswer: between(print(true, ASSISTANT_ANSWERS, { role: 'user', content: '?' }), QUESTION, ANSWER),
    beforeReasoning: between(reasoned, QUESTION, REASONING),
    afterReasoning: between(reasoned, REASONING, ANSWER),
  };

  const known = markersIn([...Object.values(printed), reasoned, template.source].join('\n'));
  const twinOf = (tag: string): string | undefined =>
    known.find((other) => closes(other) !== closes(tag) && stemOf(other) === stemOf(tag));
  const answerTag = answerTagOf(printed);
  const pair =
    roundPastReasoning(printed, twinOf, answerTag) ??
    leftOpen(printed, twinOf) ??
    closedOrMentioned(printed, twinOf, template.source);

  const [open, close, openEnding] = pair ?? ['<think>', '</think>'];
  // A template shows in its string literals how many newlines it puts after the block.
  const newlines = ['\n\n', '\n'].find((run) => template.source.replaceAll('\\n', '\n').includes(close + run));
  const answerEnd = answerTag && twinOf(answerTag);
  return {
    reasoning: { open: wordingOf(open), close: sequence(wordingOf(close), gap(newlines)) },
    reasons: pair !== undefined,
    offByDefault: unset === off && on !== off,
    openEnding,
    answer:
      answerTag && answerTag !== close && answerTag !== open
        ? { open: optional(marker(answerTag)), close: answerEnd ? marker(answerEnd) : NOTHING }
        : undefined,
  };
}

/** Finds the marker that closes an opening one, or opens a closing one. */
type TwinOf = (tag: string) => string | undefined;

/** A marker that opens past answers, but that the prompt leaves for the model to write. */
function answerTagOf({ beforeAnswer, on, off }: Printed): string | undefined {
  const [tag, words] = endingOf(beforeAnswer);
  return tag && on && !words && !closes(tag) && !(on + off).includes(tag) ? tag : undefined;
}

/** The markers that the template prints round the reasoning of a past answer. */
function roundPastReasoning(printed: Printed, twinOf: TwinOf, answerTag = ''): Pair | undefined {
  const { on, beforeAnswer, beforeReasoning, afterReasoning } = printed;
  const [first] = markersIn(afterReasoning);
  if (!first || !afterReasoning.trimStart().startsWith(first)) return undefined;
  const [tag, words] = endingOf(beforeReasoning);
  const close = first === twinOf(tag) || first === answerTag ? first : afterReasoning.replace(answerTag, '').trim();
  // Where nothing but the turn's header comes before past reasoning, the prompt may open it in plain words.
  const isHeader = beforeAnswer.startsWith(beforeReasoning) && first !== twinOf(tag);
  const open = isHeader ? endingOf(on)[1].trim() : tag + words;
  if (!open || (isHeader && beforeAnswer.includes(open))) return undefined;
  return [open, close, leftOpen(printed, twinOf)?.[2]];
}

/** The marker that ends the prompt when thinking is on, if it opens a block of reasoning, and its twin. */
function leftOpen({ on, off, beforeAnswer }: Printed, twinOf: TwinOf): Pair | undefined {
  const [tag, words] = endingOf(on);
  const [offTag] = endingOf(off);
  const shownCloser = twinOf(tag) ?? (off.startsWith(on.trimEnd()) && offTag !== tag ? offTag : undefined);
  // The turn's header is open too where a past answer starts.
  const inPast = beforeAnswer.lastIndexOf(tag);
  const isHeader = inPast >= 0 && !(twinOf(tag) && beforeAnswer.includes(shownCloser as string, inPast));
  const isLikely = NAMES_REASONING.test(tag) || offTag !== tag || (shownCloser && beforeAnswer);
  if (!tag || closes(tag) || isHeader || !isLikely) return undefined;
  return [tag, shownCloser ?? tag.replace(/^.[|｜]?/, '$&/'), tag + words];
}

/** A closing marker that ends the prompt when thinking is off, or that the source names, and its twin. */
function closedOrMentioned({ on, off }: Printed, twinOf: TwinOf, source: string): Pair | undefined {
  const [offTag] = endingOf(off);
  // Templates cut the reasoning off a past answer by keeping what follows its closing marker.
  const cutAt = /split\(['"]([^'"]+)['"]\)\s*(\[-?1]|\|\s*last)/g;
  const close = [
    ...(on.includes(offTag) ? [] : [offTag]),
    ...markersIn(source).filter((tag) => NAMES_REASONING.test(tag)),
    ...Array.from(source.matchAll(cutAt), ([, tag]) => markersIn(tag)[0] ?? ''),
  ].find((tag) => closes(tag) && (twinOf(tag) || tag.includes('/')));
  return close ? [twinOf(close) ?? close.replace('/', ''), close] : undefined;
}

/** Markers, and the plain text between them. */
function wordingOf(text: string): Grammar {
  const pieces = text.split(new RegExp(`(${MARKER_SHAPE.source})`));
  return sequence(...pieces.flatMap((piece, at) => (piece ? (at % 2 ? marker : literal)(piece) : [])));
}
