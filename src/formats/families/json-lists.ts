import { type Grammar, gap, marker, NOTHING, optional, sequence } from '../../automaton/grammar.js';
import { type CallForm, type Format, jsonCall } from '../format.js';
import { COMMA, closing, opening } from '../wording.js';

/** A JSON list of calls, between markers. */
export const jsonList = (before: Grammar, after: Grammar = NOTHING): CallForm => ({
  open: sequence(before, gap(), opening('[')),
  call: [jsonCall()],
  separator: COMMA,
  close: sequence(closing(']'), after),
});

const FUNCTOOLS: CallForm = { ...jsonList(NOTHING), lead: ' ', open: opening('functools[') };

export const FIREFUNCTION: Format<'firefunction'> = {
  name: 'firefunction',
  signs: { has: [' functools['] },
  forms: [FUNCTOOLS],
  quirks: {
    beyondServer: {
      // The template ignores `tools`, and prints `functions`, which is their JSON text.
      adapt(conversation) {
        const { tools, variables } = conversation;
        const functions = tools.length > 0 ? JSON.stringify(tools, null, 2) : undefined;
        return { ...conversation, variables: { functions, ...variables } };
      },
    },
  },
};

/** Granite 3.3. Granite 4 writes Hermes calls. */
export const GRANITE: Format<'granite'> = {
  name: 'granite',
  signs: { has: ['<|start_of_role|>', '<|tool_call|>'] },
  forms: [jsonList(marker('<|tool_call|>'))],
  answer: { open: optional(marker('<response>')), close: marker('</response>') },
};

const PHI_OPEN = marker('<|tool_call|>');
const PHI_CLOSE = marker('<|/tool_call|>');

/** Phi-4-mini. Its template defines no call syntax, and the model is known to write all three of these. */
export const PHI_4: Format<'phi-4'> = {
  name: 'phi-4',
  signs: { has: ['<|tool|>'] },
  forms: [jsonList(PHI_OPEN, PHI_CLOSE), { call: [PHI_OPEN, gap(), jsonCall(), gap(), PHI_CLOSE] }, FUNCTOOLS],
  toolList: ['<|tool|>', '<|/tool|>'],
};
