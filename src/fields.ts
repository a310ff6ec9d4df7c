export { type DayOptions, day } from './fields/calendar/day.js';
export { type TimeOptions, time } from './fields/calendar/time.js';
export {
  type Awaitable,
  type Field,
  type FieldDefinition,
  type FieldOptions,
  type FieldRequest,
  field,
  type Mention,
  type Reading,
} from './fields/field.js';
export { type Fields, type FieldsInput, type FieldsOutput, fields, type Members } from './fields/fields.js';
export { type NumberOptions, number } from './fields/number.js';
export { type PickOptions, pick } from './fields/pick/pick.js';
export { quote } from './fields/quote.js';
