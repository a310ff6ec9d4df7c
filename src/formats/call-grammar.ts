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

/** From one to `maxCalls` calls in a form. Each tool's name selects its arguments. */
export function callsGrammar(form: CallForm, tools: ToolNodes, maxCalls: number): Grammar {
  const call = piecesGrammar(form.call, tools);
  const calls = form.separator && maxCalls > 1 ? repeat(call, form.separator, maxCalls) : call;
  return sequence(form.open ?? NOTHING, calls, form.close ?? NOTHING);
}

function piecesGrammar(pieces: CallForm['call'], tools: ToolNodes): Grammar {
  const nameAt = pieces.indexOf(NAME);
  if (nameAt < 0) return sequence(...pieces.map((piece) => (isSlot(piece) ? slotGrammar(piece, tools) : piece)));
  const afterName = pieces.slice(nameAt + 1);
  return sequence(
    piecesGrammar(pieces.slice(0, nameAt), tools),
    names(new Map(tools.map((tool) => [tool.name, piecesGrammar(afterName, [tool])]))),
  );
}

/** After an unquoted name, `tools` is the one tool that it selected. */
function slotGrammar(slot: CallSlot, tools: ToolNodes): Grammar {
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
      return sequence(JSON_CALL_START, names(entries, JSON.stringify), id, closing('}'));
    }
  }
}
