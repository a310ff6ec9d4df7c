import { checkOptions } from '../options.js';
import { FIELD_RULES, type Field, type FieldOptions, field } from './field.js';

/**
 * A stretch of the user's own words, as they wrote them.
 *
 * @example
 * const input = fields({ title: quote({ ask: 'What shall the task say?' }) });
 */
export function quote<const Optional extends boolean = false>(
  options?: FieldOptions<string, Optional>,
): Field<string, NoInfer<Optional>> {
  return field<string, Optional>({
    ...checkOptions(options, FIELD_RULES),
    hint: "In the user's own words.",
    read: (words) => ({ values: words ? [words] : [] }),
  });
}
