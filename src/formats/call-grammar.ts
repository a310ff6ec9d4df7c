import {
  argumentList,
  type Grammar,
  gap,
  literal,
  NOTHING,
  names,
  optional,
  pattern,
  repeat,
  sequence,
  value,
} from '../automaton/grammar.js';
import type { ValueNode } from '../schema/normal-form/normal-form.js';
import { isSlot, JSON_CALL_START } from './call-form.js';
import { type CallForm, type CallSlot, NAME } from './format.js';
import { COMMA, closing, jsonKey } from './wording.js';

type ToolNodes = readonly { readonly name: string; readonly node: ValueNode }[];

/** A name that was chosen beforehand is fixed wording, so the model is not asked whether it meant another. */
const settledName: typeof names = (entries, spell = String) =>
  sequence(...[...entries].flatMap(([name, rest]) => [literal(spell(name)), rest]));

/** From one to `maxCalls` calls in a form, which start with one to `first` if that is given. */
export function callsGrammar(form: CallForm, tools: ToolNodes, maxCalls: number, first?: string): Grammar {
  const { open = NOTHING, close = NOTHING, separator } = form;
  const upTo = (most: number): Grammar => {
    const call = piecesGrammar(form.call, tools);
    return separator && most > 1 ? repeat(call, separator, most) : call;
  };
  if (first === undefined) return sequence(open, upTo(maxCalls), close);
  const chosen = tools.filter(({ name }) => name === first);
  const further = separator && maxCalls > 1 ? optional(sequence(separator, upTo(maxCalls - 1))) : NOTHING;
  return sequence(open, piecesGrammar(form.call, chosen, settledName), further, close);
}

/** Each tool's name selects its arguments. */
function piecesGrammar(pieces: CallForm['call'], tools: ToolNodes, named = names): Grammar {
  const nameAt = pieces.indexOf(NAME);
  if (nameAt < 0) return sequence(...pieces.map((piece) => (isSlot(piece) ? slotGrammar(piece, tools, named) : piece)));
  const afterName = pieces.slice(nameAt + 1);
  return sequence(
    piecesGrammar(pieces.slice(0, nameAt), tools),
    named(new Map(tools.map((tool) => [tool.name, piecesGrammar(afterName, [tool])]))),
  );
}

/** After an unquoted name, `tools` is the one tool that it selected. */
function slotGrammar(slot: CallSlot, tools: ToolNodes, named: typeof names): Grammar {
  switch (slot.kind) {
    case 'name':
      return literal(tools[0].name);
    case 'serial':
      return pattern(slot.pattern);
    case 'object':
      return value(tools[0].node, slot.syntax);
    case 'list':
      return argumentList(tools[0].node, slot.layout);
    case 'json-call': {
      const key = sequence(COMMA, jsonKey(slot.argumentsKey));
      const entries = new Map(tools.map(({ name, node }) => [name, sequence(key, value(node))]));
      const id = slot.idPattern
        ? optional(sequence(gap(), COMMA, jsonKey('id'), pattern(`"${slot.idPattern}"`)))
        : NOTHING;
      return sequence(JSON_CALL_START, named(entries, JSON.stringify), id, closing('}'));
    }
  }
}
