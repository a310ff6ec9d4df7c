import { ToolmaskError } from '../errors.js';
import { textOf } from '../formats/write/content.js';
import { LIMITS } from '../limits.js';
import type { Scene } from '../plan/tools/field-set.js';
import type { Tool } from '../plan/tools/tool.js';
import type { Message, ToolCall } from '../template/messages.js';
import type { FieldRequest, NamedField } from './field.js';
import { loadSmallWords, localesOf } from './text/languages.js';
import { isTypoFor } from './text/likeness.js';
import { wordsOf } from './text/words.js';

/** The words of texts, and of names such as `bookTable`. */
export const wordSet = (texts: readonly (string | undefined)[]): Set<string> =>
  new Set(wordsOf(texts.join(' ').replace(/(?<=\p{Ll})(?=\p{Lu})/gu, ' ')).map(({ folded }) => folded));

/** Whether a set has a word, give or take a last letter, as with "task" and "tasks". */
export const hasForm = (words: ReadonlySet<string>, word: string): boolean =>
  words.has(word) ||
  (word.length > 3 && [...words].some((other) => other.slice(0, -1) === word || other === word.slice(0, -1)));

/** What users say when they want a tool. */
export const toolWords = (name: string, { description, examples = [] }: Tool): Set<string> =>
  wordSet([name, description, ...examples]);

/** The words of a message that say what to do. They are known by leading one of the tool's examples, and may have a typo. */
export function verbsIn(text: string, { name, tools }: Scene): string[] {
  const leads = (tools[name].examples ?? []).flatMap((example) => wordsOf(example)[0] ?? []);
  const verbs = leads.filter(({ isCapitalised }) => !isCapitalised).map(({ folded }) => folded);
  return wordsOf(text).flatMap(({ folded, isCapitalised }, at) =>
    verbs.some((verb) => (at === 0 && isTypoFor(folded, verb)) || (folded === verb && (at === 0 || !isCapitalised)))
      ? folded
      : [],
  );
}

/** Whether users say a word for other tools, and not for this one. */
export function isForeign(word: string, { name, tools }: Scene): boolean {
  const users = Object.keys(tools).filter((each) => hasForm(toolWords(each, tools[each]), word));
  return users.length > 0 && !users.includes(name);
}

export const callsOf = (message: Message): ToolCall[] => (message.role === 'assistant' && message.tool_calls) || [];

/** The user's latest message, as the fields of one tool see it. */
export async function requestOf(
  fields: readonly NamedField[],
  { name, tools, messages, words }: Scene,
): Promise<FieldRequest> {
  const at = messages.findLastIndex(({ role }) => role === 'user');
  const text = words ?? textOf(messages[at]?.content);
  if (text.length > LIMITS.fieldMessage) {
    const problem = `The message has ${text.length} characters, and fields read at most ${LIMITS.fieldMessage}.`;
    throw new ToolmaskError('limit-exceeded', problem, { tool: name });
  }
  const isSmall = await loadSmallWords(
    fields.flatMap(({ locale }) => localesOf(locale)),
    text,
  );
  // Examples are left out, since they hold names.
  const known = wordSet([name, tools[name].description, ...fields.flatMap((field) => [field.name, field.hint])]);
  for (const word of wordSet(fields.flatMap(({ phrases = [] }) => phrases))) known.delete(word);
  for (const word of wordSet([name])) known.add(word);

  const before = messages.slice(0, Math.max(at, 0)).findLastIndex(({ role }) => role === 'user');
  // What the user left unanswered is not what the conversation is about.
  const last = messages[at - 1];
  const earlier = last?.role === 'assistant' && last.asks ? [] : messages.slice(Math.max(before, 0), at);
  const recent = [...earlier, ...messages.slice(at + 1)].toReversed();
  const answered = new Set(recent.flatMap((message) => (message.role === 'tool' ? message.tool_call_id : [])));
  const turns = recent.map((message) =>
    callsOf(message).filter(({ id, fields }) => answered.has(id) && !fields?.open.length),
  );
  const lastAnswered = turns.find((calls) => calls.length > 0) ?? [];
  return {
    text,
    recent: recent.flatMap((message) => [
      ...(message.role === 'tool' && message.reply ? [{ text: message.reply, isResult: false }] : []),
      { text: textOf(message.content), isResult: message.role === 'tool' },
    ]),
    recentValues: lastAnswered.flatMap((call) => Object.values(call.fields?.values ?? {}).flat()),
    roleOf: (word) => (isSmall(word) ? 'small' : hasForm(known, word) ? 'known' : 'name'),
  };
}

/** The same request, in which these words are accounted for too. */
export const knowing = (request: FieldRequest, words: ReadonlySet<string>): FieldRequest => ({
  ...request,
  roleOf: (word) => (words.has(word) && request.roleOf(word) === 'name' ? 'known' : request.roleOf(word)),
});

/** The calls of the latest turn, among which the message's values are shared out. */
export const latestCalls = ({ messages, words }: Scene): ToolCall[] =>
  callsOf(messages.findLast(({ role }) => role !== 'tool') as Message).filter(({ answersTo }) => answersTo === words);
