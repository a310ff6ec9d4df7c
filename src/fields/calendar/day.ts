import { BOOLEAN, checkOptions } from '../../options.js';
import { FIELD_RULES, type Field, type FieldOptions, field, LOCALE } from '../field.js';
import { dayOf, daysNumbered, loneNumber, type Moment } from './moment.js';
import { checkLanguages, momentsIn } from './moments.js';

export interface DayOptions<Optional extends boolean = boolean> extends FieldOptions<string, Optional> {
  /** The languages that users write in. By default, the browser's and English. A region says whether 3/4 is in March. */
  readonly locale?: string | readonly string[];
  /** "Friday" and "the 12th" mean the latest such day, as in a diary, and not the next one. */
  readonly past?: boolean;
}

/**
 * A day, as `'2027-03-12'`, by the page's clock and time zone. Words that fit many days, such as "Friday" or "12 March",
 * mean the next of them, counting today.
 *
 * @example
 * const input = fields({ due: day({ optional: true, locale: ['en-GB', 'de'] }) });
 */
export function day<const Optional extends boolean = false>(
  options?: DayOptions<Optional>,
): Field<string, NoInfer<Optional>> {
  const { past, ...rest } = checkOptions(options, { ...FIELD_RULES, locale: LOCALE, past: BOOLEAN });
  checkLanguages(rest.locale);
  return field<string, Optional>({
    ...rest,
    hint: "The day, in the user's own words.",
    async find({ text }) {
      const now = new Date();
      const today = dayOf(now);
      const numbered = daysNumbered(loneNumber(text), now);
      const lone: Moment = { start: 0, end: text.length, days: numbered, times: [] };
      const moments = numbered.length > 0 ? [lone] : await momentsIn(text, 'days', rest.locale);
      let previous = today;
      return moments.flatMap(({ start, end, days, otherDay, ends, unsure }) => {
        // The end of a span comes after its start.
        const earliest = ends && previous > today ? previous : today;
        previous = (past ? days.findLast((each) => each <= today) : days.find((each) => each >= earliest)) ?? days[0];
        return [previous, otherDay ?? []].flat().map((value) => ({ start, end, ends, unsure, value }));
      });
    },
  });
}
