import { JSON_SYNTAX } from '../../automaton/grammar.js';
import { spellValue } from '../../automaton/testing/spell.js';
import { argumentSlot } from '../../formats/call-form.js';
import { formatOf } from '../../formats/detect.js';
import { writeCalls } from '../../formats/write/calls.js';

const PLACEHOLDER = 987654321;

/** A call to `f` in a template's format. `spell` is given the format's syntax and layout, and writes the argument `v`. */
export function callWith(template, spell, key = 'v') {
  const [form] = formatOf(template).forms;
  const { layout, syntax = layout?.values ?? JSON_SYNTAX } = argumentSlot(form) ?? {};
  const call = writeCalls(form, [{ id: 'call00000', index: 0, name: 'f', input: { [key]: PLACEHOLDER } }]);
  return call.replace(String(PLACEHOLDER), () => spell(syntax, layout));
}

/** A call whose one argument is `value`, in a spelling drawn at random. */
export function speltCall(template, value, random, key = 'v') {
  const spell = (syntax, layout) => {
    if (!layout?.rawUntil || typeof value !== 'string') return spellValue(value, syntax, random);
    return layout.rawBlock && random() < 0.5 ? layout.rawBlock.join(value) : value;
  };
  return callWith(template, spell, key);
}

/** Qwen writes `</parameter>` and `</function>` in ordinary tokens. */
const MARKER = /<[|｜][^<>]*[|｜]>|<(?!\/parameter|\/function)\/?[a-z_|]+>|<\|tool_call>|\[\/?[A-Z_]+\]/g;
export const markersOf = ({ signs, one }) => [...new Set(`${signs} ${one}`.match(MARKER))];

/** Spells a text for `callWith`, with no escapes. */
export const quoted = (text) => (syntax, layout) => {
  if (layout?.rawUntil) return text;
  const quote = syntax.strings.quote ?? '"';
  return quote + text + quote;
};
