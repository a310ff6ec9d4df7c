import { checkOptions } from '../options.js';
import { FIELD_RULES, type Field, type FieldOptions, field, type NamedField } from './field.js';
import { quotedIn, wordsOf } from './text/words.js';

/**
 * A stretch of the user's own words, as they wrote them.
 *
 * @example
 * const input = fields({ title: quote({ ask: 'What shall the task say?' }) });
 */
export function quote<const Optional extends boolean = false>(
  options?: FieldOptions<string, Optional>,
): Field<string, NoInfer<Optional>> {
  const made = field<string, Optional>({
    ...checkOptions(options, FIELD_RULES),
    hint: "In the user's own words.",
    read(words, { text, roleOf }) {
      const quoted = quotedIn(text).map(({ start, end }) => text.slice(start, end).trim());
      // Quotation marks say where the words end, better than a model that has dropped the first of them.
      if (words)
        return { values: [quoted.find((each) => each.includes(words) && each.length < 2 * words.length) ?? words] };
      const free = quoted.filter((each) => wordsOf(each).some(({ folded }) => roleOf(folded) === 'name'));
      return { values: free.length === 1 ? free : [] };
    },
  });
  const marked: Omit<NamedField, 'name'> = { ...made['~field'], isQuote: true };
  return { '~field': marked };
}
