import { choice, gap, JSON_SYNTAX, literal, marker, NOTHING, optional, sequence } from '../../automaton/grammar.js';
import { type Format, NAME, objectIn } from '../format.js';

const channel = (...names: string[]) => sequence(marker('<|channel|>'), choice(...names.map(literal)));
const MESSAGE = marker('<|message|>');
const NEXT_MESSAGE = sequence(marker('<|end|>'), marker('<|start|>'), literal('assistant'));

const RECIPIENT = literal('to=functions.');
const CALL_CHANNEL = channel('commentary', 'analysis');
const CONSTRAINED_JSON = sequence(optional(literal(' ')), marker('<|constrain|>'), literal('json'));
const BODY = [sequence(choice(literal(' json'), CONSTRAINED_JSON, NOTHING), MESSAGE), objectIn(JSON_SYNTAX)] as const;

/** A turn is a series of messages, each with a header that names its channel, and for a call its recipient. */
export const GPT_OSS: Format<'gpt-oss'> = {
  name: 'gpt-oss',
  detect: { has: ['<|channel|>'] },
  forms: [
    { lead: ' ', call: [RECIPIENT, NAME, CALL_CHANNEL, ...BODY], leading: true },
    { call: [CALL_CHANNEL, gap(' '), RECIPIENT, NAME, ...BODY], leading: true },
  ],
  reasoning: { open: sequence(channel('analysis'), MESSAGE), close: NEXT_MESSAGE },
  answer: { open: sequence(channel('final', 'commentary'), MESSAGE), close: NEXT_MESSAGE },
  stop: ['<|call|>', '<|return|>'],
};
