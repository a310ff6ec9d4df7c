import { choice, gap, JSON_SYNTAX, literal, marker, NOTHING, optional, sequence } from '../../automaton/grammar.js';
import { type Conversation, flatten } from '../../template/conversation.js';
import type { Quirks } from '../../template/quirks.js';
import { type Format, NAME, objectIn } from '../format.js';
import { eachMessage, separateText } from '../quirks.js';

const channel = (...names: string[]) => sequence(marker('<|channel|>'), choice(...names.map(literal)));
const MESSAGE = marker('<|message|>');
const NEXT_MESSAGE = sequence(marker('<|end|>'), marker('<|start|>'), literal('assistant'));

const RECIPIENT = literal('to=functions.');
const CALL_CHANNEL = channel('commentary', 'analysis');
const CONSTRAINED_JSON = sequence(optional(literal(' ')), marker('<|constrain|>'), literal('json'));
const BODY = [sequence(choice(literal(' json'), CONSTRAINED_JSON, NOTHING), MESSAGE), objectIn(JSON_SYNTAX)] as const;

/** GPT-OSS shows the text beside a call as reasoning, and drops all reasoning that comes before an answer. */
function keepTextBesideCalls(conversation: Conversation): Conversation {
  const lastAnswer = conversation.messages.findLastIndex(({ role, tool_calls }) => role === 'assistant' && !tool_calls);
  const messages = conversation.messages.flatMap((message, index) => {
    if (index < lastAnswer) return separateText(message);
    const { reasoning_content: reasoning, tool_calls, content } = message;
    const text = flatten(content);
    return reasoning && tool_calls && text ? { ...message, reasoning_content: `${reasoning}\n\n${text}` } : message;
  });
  return { ...conversation, messages };
}

/** The template refuses a call that has both reasoning and text, so the text joins the reasoning. */
const quirks: Quirks = {
  developerRole: true,
  adapt: eachMessage((message) => {
    const { reasoning_content: thinking, tool_calls, content } = message;
    return thinking ? { ...message, thinking, content: tool_calls ? undefined : content } : message;
  }),
  beyondServer: { adapt: keepTextBesideCalls },
};

/** A turn is a series of messages, each with a header that names its channel, and for a call its recipient. */
export const GPT_OSS: Format<'gpt-oss'> = {
  name: 'gpt-oss',
  signs: { has: ['<|channel|>'] },
  forms: [
    { lead: ' ', call: [RECIPIENT, NAME, CALL_CHANNEL, ...BODY], leading: true },
    { call: [CALL_CHANNEL, gap(' '), RECIPIENT, NAME, ...BODY], leading: true },
  ],
  reasoning: { open: sequence(channel('analysis'), MESSAGE), close: NEXT_MESSAGE },
  answer: { open: sequence(channel('final', 'commentary'), MESSAGE), close: NEXT_MESSAGE },
  stop: ['<|call|>', '<|return|>'],
  quirks,
};
