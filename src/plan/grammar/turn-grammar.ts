import { choice, type Grammar, gap, JSON_SYNTAX, NOTHING, sequence, text, value } from '../../automaton/grammar.js';
import { formStart, openers } from '../../formats/call-form.js';
import { callsGrammar } from '../../formats/call-grammar.js';
import { ENVELOPE_END, ENVELOPE_START } from '../../formats/families/envelope.js';
import type { CallForm } from '../../formats/format.js';
import { firstWords, toPattern } from '../../formats/wording.js';
import { prepareSchema } from '../tools/prepared-schema.js';
import { asAnswer, framed } from './framing.js';
import { excludesText, type TurnRules } from './turn-rules.js';

const ANY_STRING = { type: 'string' };
const PROSE_SYNTAX = { ...JSON_SYNTAX, prose: true };

/** All that the model may say in a turn. */
export function turnGrammar(rules: TurnRules): Grammar {
  return framed(rules.enveloped ? envelope(rules) : native(rules), rules.framing, rules.start);
}

/** The words at which free text stops. */
export function textEnds({ forms, framing }: TurnRules): string[] {
  return [...openers(forms), ...firstWords(framing.answer?.close ?? NOTHING), ...framing.stop];
}

const allowedCalls = (form: CallForm, { callable, maxCalls, first }: TurnRules): Grammar =>
  callsGrammar(form, callable, maxCalls, first?.name);

/** In the model's own format, a turn is free text that calls may follow, or calls alone. */
function native(rules: TurnRules): Grammar {
  const { forms, framing, callable } = rules;
  const usable = callable.length > 0 ? forms : [];
  // The gap after the calls lets a model that writes a newline there still end its turn.
  const calls = (form: CallForm): Grammar => sequence(allowedCalls(form, rules), gap());
  const callsAlone = (form: CallForm): Grammar => sequence(gap(form.lead), calls(form));
  if (excludesText(rules)) return choice(...usable.map(callsAlone));

  const prose = text({
    until: textEnds(rules),
    unlessStarts: toPattern(framing.reasoning.open, ...forms.filter((form) => form.leading).map(formStart)),
  });
  const insteadOfText = usable.filter((form) => form.leading).map(callsAlone);
  const afterText = usable.filter((form) => !form.leading).map(calls);
  if (framing.answer) afterText.push(sequence(framing.answer.close, choice(NOTHING, ...insteadOfText)));
  return choice(sequence(framing.answer?.open ?? NOTHING, prose, choice(NOTHING, ...afterText)), ...insteadOfText);
}

/** In the envelope, a turn is one JSON object that holds text, a refusal or calls. */
function envelope(rules: TurnRules): Grammar {
  const string = sequence(value(prepareSchema(ANY_STRING, 'object').node, PROSE_SYNTAX), ENVELOPE_END);
  const starts = [
    ...(excludesText(rules) ? [] : [ENVELOPE_START.text]),
    ...(rules.refusals && !rules.required ? [ENVELOPE_START.refusal] : []),
  ];
  const answers = starts.length === 0 ? [] : [sequence(choice(...starts), string)];
  const calls = rules.callable.length > 0 ? [allowedCalls(rules.forms[0], rules)] : [];
  return asAnswer(choice(...answers, ...calls), rules.framing);
}
