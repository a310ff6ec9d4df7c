/**
 * The parts of a chat that need a model, which are most of the library. A chat gets them from its model, and does not
 * import them, so that a page can show a chat before it has fetched them.
 */
import { compilePlan } from '../../plan/plan.js';
import { checkConversation } from '../../template/template.js';
import { ContextWindow } from '../overflow/context-window.js';
import { explainOverflow } from '../overflow/explain-overflow.js';
import { countTokens } from '../prompt/count-tokens.js';
import { prepare } from '../prompt/prepare.js';
import { resumeToolLoop, runToolLoop } from './tool-loop.js';

export const MODEL_WORK = {
  checkConversation,
  compilePlan,
  ContextWindow,
  countTokens,
  explainOverflow,
  prepare,
  resumeToolLoop,
  runToolLoop,
};
