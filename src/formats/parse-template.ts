import { ToolmaskError } from '../errors.js';
import { BOOLEAN, checkOptions, type Rules, STRING } from '../options.js';
import { type ChatTemplate, createTemplate, type TemplateOptions } from '../template/template.js';
import { quirksOf } from './detect.js';
import { parseAndProbe } from './probe/capabilities.js';

/** What llama.cpp uses for a model with no template. */
const CHATML = `{% for message in messages %}<|im_start|>{{ message.role }}
{{ message.content }}<|im_end|>
{% endfor %}{% if add_generation_prompt %}<|im_start|>assistant
{% endif %}`;

const RULES: Rules<TemplateOptions> = { bosToken: STRING, eosToken: STRING, addBos: BOOLEAN };

/**
 * Parses a Jinja chat template and probes what it can print. An empty one is ChatML.
 *
 * @example
 * const template = parseTemplate(source, { bosToken: '<s>', eosToken: '</s>' });
 * const prompt = template.render({ messages: [{ role: 'user', content: 'Hello' }] });
 */
export function parseTemplate(source: string, options: TemplateOptions = {}): ChatTemplate {
  if (typeof source !== 'string') {
    throw new ToolmaskError('invalid-template', 'A chat template must be a string of Jinja source.');
  }
  const text = source.trim() === '' ? CHATML : source;
  const checked = checkOptions(options, RULES);
  return createTemplate(parseAndProbe(text), checked, quirksOf(text));
}
