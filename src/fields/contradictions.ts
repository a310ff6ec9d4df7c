/** Values that the words beside them speak against, though the model and the field have both taken them. */
import { type Find, findCandidates } from './candidates.js';
import type { Form } from './form.js';
import { between, overlap, type Span, wordsOf } from './text/words.js';
import { isSameValue } from './values.js';

/**
 * "Yusuf's tart" is not the order "Mei, tart", though it is the only one of a tart. That shows where another list has
 * both Yusuf and Mei. The item is then offered, and not taken.
 */
export async function doubtOthersItems(form: Form): Promise<void> {
  const { text } = form.request;
  for (const claim of form.claims.filter(({ field, values }) => field.byIds && !field.many && values.length === 1)) {
    // A first name elsewhere in the message may be that of someone who only passed it on.
    const bears = (find: Find) =>
      (!find.unsure && wordsOf(find.value.label).length > 1) ||
      overlap(find, claim) ||
      wordsOf(between(text, find, claim)).every(({ folded }) => folded.length === 1);
    const isSpent = (find: Span) => form.claims.some((other) => other !== claim && overlap(other, find));
    const said = (await form.foundByAnyTool()).filter(({ field }) => field.byIds && field.find !== claim.field.find);
    const label = { ...form.request, text: claim.values[0].label };
    for (const field of new Set(said.filter((each) => bears(each) && !isSpent(each)).map((each) => each.field))) {
      const [inLabel] = (await findCandidates(form.scene.name, [field], label)).values();
      const isSaid = inLabel.some(({ value }) =>
        said.some((each) => each.field === field && isSameValue(each.value, value)),
      );
      if (isSaid || inLabel.every(({ unsure }) => unsure) || !form.values.delete(claim.field.name)) continue;
      form.take(claim.field, { values: claim.values, unsure: true });
    }
  }
}

/** In "a pie for Yusuf and 2 tarts for Mei", the model may give both calls the 2. A count is the item's that it stands before. */
export function dropOthersCounts(form: Form): void {
  const { text } = form.request;
  for (const count of form.claims.filter(({ field, values }) => !field.byIds && typeof values[0]?.id === 'number')) {
    const counted = form.fields.flatMap((field) =>
      form
        .found(field)
        .flatMap((find) =>
          field.byIds && find.start >= count.end && !between(text, count, find).trim() ? { ...find, field } : [],
        ),
    );
    const isAnothers = ({ field }: Find) =>
      form.values.get(field.name)?.every((taken) => !counted.some(({ value }) => isSameValue(value, taken)));
    if (counted.some(isAnothers)) form.values.delete(count.field.name);
  }
}
