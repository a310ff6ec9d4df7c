import * as Op from '../../mask/instructions.js';
import type { Automaton } from '../../mask/layout.js';
import { ANY_TEXT } from '../../schema/language/operations.js';
import { Assembler } from './assembler.js';

function compileOpen(): Automaton {
  const assembler = new Assembler();
  return assembler.finish(assembler.text(ANY_TEXT, assembler.emit(Op.END), { followers: '', prose: true }), []);
}

/** The automaton that takes any text, and so masks nothing but invalid UTF-8. */
export const OPEN_AUTOMATON: Automaton = /* @__PURE__ */ compileOpen();
