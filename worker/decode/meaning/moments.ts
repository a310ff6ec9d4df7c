/**
 * Models write a time as the user said it, with no offset, and schemas ask for one. The user meant their own clock, so
 * the offset is the page's on that day. A worker has its page's time zone.
 */
const MOMENT = /^(?:(\d{4}-\d\d-\d\d)[Tt ])?(\d\d:\d\d)(:\d\d(?:\.\d+)?)?(?:(Z)|([+-]\d\d):?(\d\d))?$/;
/** The start of a moment, after any quote. */
const UNFINISHED = /^\D{0,9}\d[\d\-+:.T ]*$/;
/** No moment is longer, with its quote. */
export const MOMENT_BYTES = 48;
const MINUTE = 60_000;
const DAY = 1440 * MINUTE;

/** Whether a value that starts so may yet have to be written again in UTC. */
export const mayBeMoment = (start: string): boolean => UNFINISHED.test(start);

/** The other ways to write the same moment, the closest first. There are none if the text is no moment, or is two. */
export function respellingsOfMoment(text: string): string[] {
  const [isMoment, date, clock, seconds = ':00', utc, hours, minutes] = MOMENT.exec(text) ?? [];
  if (!isMoment) return [];
  const now = new Date();
  const day = date ?? new Date(+now - now.getTimezoneOffset() * MINUTE).toISOString().slice(0, 10);
  const wall = Date.parse(`${day}T${clock}Z`);
  // `Date` turns 30 February into a day in March.
  if (Number.isNaN(wall) || !new Date(wall).toISOString().startsWith(day)) return [];

  const local = `${date ? `${date}T` : ''}${clock}${seconds}`;
  const given = hours ? `${hours}:${minutes}` : utc;
  const offset = given ?? pageOffset(wall);
  const spellings = date && !given ? [local] : [];
  const instant = new Date(`${day}T${clock}${offset}`);
  if (Number.isNaN(+instant)) return spellings;
  const inUtc = instant.toISOString().slice(0, 16) + seconds;
  return [...spellings, local + offset, ...(date ? [`${inUtc}Z`, `${inUtc}.000Z`] : [])];
}

/** The page's offset when its clock shows `wall`. There is none in an hour that the clock skips or shows twice. */
function pageOffset(wall: number): string | undefined {
  const behindAt = (time: number): number => new Date(time).getTimezoneOffset();
  const fitting = [...new Set([wall - DAY, wall + DAY].map(behindAt))].filter(
    (behind) => behindAt(wall + behind * MINUTE) === behind,
  );
  if (fitting.length !== 1) return undefined;
  const [behind] = fitting;
  return behind === 0
    ? 'Z'
    : (behind < 0 ? '+' : '-') + new Date(Math.abs(behind) * MINUTE).toISOString().slice(11, 16);
}
