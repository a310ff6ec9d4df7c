export interface Example {
  name: string;
  prompt: string;
  schema: object;
}

/** The default model gets each of these right with the mask. The first one tempts it to misspell a currency. */
export const EXAMPLES: Example[] = [
  {
    name: 'Receipt',
    prompt: 'Receipt from Acme Tools: 129.50 EUR, paid by Credit Card.',
    schema: {
      type: 'object',
      properties: {
        shop: { type: 'string' },
        total: { type: 'number', minimum: 0 },
        currency: { enum: ['eur', 'usd', 'gbp'] },
        payment: { enum: ['cash', 'credit_card', 'transfer'] },
      },
      required: ['shop', 'total', 'currency', 'payment'],
    },
  },
  {
    name: 'Calendar event',
    prompt: 'Dentist appointment, 2027-03-05 09:15, 45 minutes, with an Email reminder.',
    schema: {
      type: 'object',
      properties: {
        title: { type: 'string' },
        start: { type: 'string', format: 'date-time' },
        minutes: { type: 'integer', multipleOf: 15 },
        reminder: { enum: ['email', 'sms', 'none'] },
      },
      required: ['title', 'start', 'minutes', 'reminder'],
    },
  },
  {
    name: 'Product review',
    prompt: 'Review: "Ten out of ten! The kettle is quiet and boils fast, though the lid feels flimsy."',
    schema: {
      type: 'object',
      properties: {
        stars: { type: 'integer', minimum: 1, maximum: 5 },
        mood: { enum: ['pleased', 'mixed', 'unhappy'] },
        topics: { type: 'array', items: { enum: ['noise', 'speed', 'build', 'price'] }, minItems: 1, maxItems: 3 },
      },
      required: ['stars', 'mood', 'topics'],
    },
  },
  {
    name: 'Café order',
    prompt: 'Two big lattes and a tiny mint tea, to go.',
    schema: {
      type: 'object',
      properties: {
        drinks: { type: 'array', items: { $ref: '#/$defs/drink' }, minItems: 1, maxItems: 4 },
        takeaway: { type: 'boolean' },
      },
      required: ['drinks', 'takeaway'],
      $defs: {
        drink: {
          type: 'object',
          properties: {
            kind: { enum: ['espresso', 'latte', 'tea'] },
            size: { enum: ['S', 'M', 'L'] },
            count: { type: 'integer', minimum: 1, maximum: 9 },
          },
          required: ['kind', 'size', 'count'],
        },
      },
    },
  },
];

const LINE_WIDTH = 57;

/** JSON with each short object or list on one line, as people write schemas. `label` is the key in front of it. */
export function layOut(value: unknown, indent = '', label = ''): string {
  const flat = JSON.stringify(value, null, 1).replace(/\n */g, ' ').replaceAll('[ ', '[').replaceAll(' ]', ']');
  const line = indent + label + flat;
  if (typeof value !== 'object' || value === null || line.length <= LINE_WIDTH) return line;
  const inner = `${indent}  `;
  if (Array.isArray(value)) return `${indent}${label}[\n${inner}${flat.slice(1, -1)}\n${indent}]`;
  const lines = Object.entries(value).map(([key, item]) => layOut(item, inner, `${JSON.stringify(key)}: `));
  return `${indent}${label}{\n${lines.join(',\n')}\n${indent}}`;
}
