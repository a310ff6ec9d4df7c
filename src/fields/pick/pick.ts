import { ToolmaskError } from '../../errors.js';
import { BOOLEAN, checkOptions, FUNCTION, type Rule } from '../../options.js';
import { isObject } from '../../schema/json.js';
import {
  type Awaitable,
  FIELD_RULES,
  type Field,
  type FieldOptions,
  type FieldRequest,
  field,
  LOCALE,
  MOST_CHOICES,
  type Reading,
} from '../field.js';
import { placeIn } from '../text/ordinals.js';
import { overlap, placesOf, wordsOf } from '../text/words.js';
import { groupIn } from './groups.js';
import { idOf, type Listing, listingOf, namesOf } from './items.js';
import { mentionsOf } from './mentions.js';
import { followsName, justDiscussed, justListed, speaksOfAnother } from './referents.js';

export interface PickOptions<Item, Optional extends boolean = boolean, Many extends boolean = boolean>
  extends FieldOptions<Item, Optional> {
  /** An item's name, or its names, of which a question shows the first. Strings need none. */
  label?(item: Item): string | readonly (string | null | undefined)[];
  /** What finds the item again after a question, an approval or a reload. By default `item.id`, or else its label. */
  id?(item: Item): string | number;
  /** The user may name several items at once, and the handler gets an array. */
  readonly many?: Many;
  /** With `many`: what users call a set of items, such as "all finished tasks", and a test for its members. */
  readonly groups?: Readonly<Record<string, (item: Item) => unknown>>;
  /** The languages that users write in, for words such as "the" and "it". By default, the browser's and English. */
  readonly locale?: string | readonly string[];
}

const GROUPS: Rule = [
  'an object with a function under each name',
  (value) => isObject(value) && Object.values(value).every((test) => typeof test === 'function'),
];

const PICK_RULES = { ...FIELD_RULES, label: FUNCTION, id: FUNCTION, many: BOOLEAN, groups: GROUPS, locale: LOCALE };

/**
 * One of the app's items, which the user names in their own words. The items never enter the prompt.
 *
 * @example
 * const input = fields({
 *   guest: pick(() => guests, { label: (guest) => guest.name, default: () => selectedGuest, ask: 'For whom?' }),
 * });
 */
export function pick<Item, const Optional extends boolean = false, const Many extends boolean = false>(
  items: Iterable<Item> | (() => Awaitable<Iterable<Item>>),
  options?: PickOptions<NoInfer<Item>, Optional, Many>,
): Field<NoInfer<Many> extends true ? Item[] : Item, NoInfer<Optional>> {
  const checked = checkOptions<PickOptions<Item, Optional, Many>>(options, PICK_RULES);
  const { label, id, groups = {}, ...common } = checked;
  const naming = { label, id };
  const groupNames = Object.keys(groups);
  if (groupNames.length > 0 && !common.many) throw new ToolmaskError('invalid-option', '`groups` needs `many: true`.');
  const list = async () => listingOf(typeof items === 'function' ? await items() : items, naming);

  /** A name comes first, so that an item called "Second floor" is not the second of a list. */
  async function read(words: string, request: FieldRequest): Promise<Reading<Item>> {
    const listing = await list();
    const { roleOf } = request;
    const group = groupIn(request, groupNames);
    if (group && (!words || group.isExact || placesOf(words, request.text).some((place) => overlap(place, group)))) {
      // An item beside a group may be an exception to it, as in "everything but the cake".
      const unsure = group.unsure || mentionsOf(listing, request).some((mention) => !overlap(mention, group));
      return { values: listing.items.filter((item) => groups[group.name](item)), together: true, unsure };
    }

    const match = listing.index().match(words, roleOf);
    const near = match.values.map((thing) => listing.items[thing]);
    if (!match.unsure) return near.length > 1 ? toldApart(near, listing, request) : { values: near };
    // A model often writes nothing for words that are no name, and the message itself then has to serve.
    const listed = justListed(listing, request);
    const place = listed.length > 0 ? await placeIn(words || request.text, common.locale, roleOf) : undefined;
    const placed = place && listed.at(place.index);
    if (placed !== undefined) return { values: [placed] };
    if (hasRole('name', words, request))
      return { values: near.length > 0 ? near : guesses(listing, request), unsure: true };
    return pointedAt(words || (onlyPoints(request) ? request.text : ''), near, listing, request);
  }

  /** What words that are no name, such as "it" or "this task", stand for. `near` are the items that have those words. */
  async function pointedAt(words: string, near: Item[], listing: Listing<Item>, request: FieldRequest) {
    const chosen = await common.default?.();
    const meant = chosen === undefined || chosen === null ? justDiscussed(listing, request) : [chosen];
    // The words may point back at a part of a name in the message itself, as in "the rent is done".
    const [place] = placesOf(words, request.text);
    const named = mentionsOf(listing, request).filter(({ unsure, end }) => !unsure || (place && end <= place.start));
    const rivals = [...named.map(({ value }) => value), ...near];
    const points = hasRole('small', words, request);
    const values = [...new Map([...meant, ...rivals].map((item) => [idOf(item, naming), item])).values()];
    if (values.length === 0) return { values: guesses(listing, request), unsure: true };
    return { values, unsure: meant.length === 0 || !points || followsName(words, request) };
  }

  return field<Item, Optional, Many>({
    ...common,
    hint: 'Its name as the user said it, or their word for it, such as "it" or "that one".',
    phrases: groupNames,
    find: async (request) => mentionsOf(await list(), request),
    read,
    async recall(request) {
      const meant = justDiscussed(await list(), request);
      const isFree = meant.length === 1 && !speaksOfAnother(request);
      return isFree && (await common.default?.()) == null ? meant[0] : undefined;
    },
    label: (item) => namesOf(item, naming)[0] ?? String(idOf(item, naming)),
    id: (item) => idOf(item, naming),
    async byIds(ids) {
      const { byId } = await list();
      return ids.map((each) => byId.get(each));
    },
  });
}

const hasRole = (role: ReturnType<FieldRequest['roleOf']>, text: string, { roleOf }: FieldRequest): boolean =>
  wordsOf(text).some(({ folded }) => roleOf(folded) === role);

/** The model often points at a part of what the user said. The rest of the message may tell those items apart. */
function toldApart<Item>(tied: readonly Item[], listing: Listing<Item>, request: FieldRequest): Reading<Item> {
  const left = mentionsOf(listing, request).filter(({ value }) => tied.includes(value));
  return left.length === 1 ? { values: [left[0].value] } : { values: tied };
}

/** Whether a message is no more than "cancel that". In "book a table for Friday", the small words lead up to others. */
function onlyPoints({ text, roleOf }: FieldRequest): boolean {
  const roles = wordsOf(text).map(({ folded }) => roleOf(folded));
  return roles.every((role, at) => role === 'small' || (role === 'known' && roles[at - 1] !== 'small'));
}

/** What to offer where the model's words name nothing: the items that share a word with the message, or a short list whole. */
function guesses<Item>(listing: Listing<Item>, request: FieldRequest): readonly Item[] {
  const mentioned = mentionsOf(listing, request).map(({ value }) => value);
  return mentioned.length > 0 || listing.items.length > MOST_CHOICES ? mentioned : listing.items;
}
