// A bakery's order book, written from the manual alone. Nothing is tuned on its conversations.

import { type ChatOptions, tool } from 'toolmask';
import { day, fields, number, pick, quote, time } from 'toolmask/fields';

type Named = { id: string; name: string };
type Order = {
  id: string;
  customerId: string;
  productId: string;
  quantity: number;
  day: string;
  time: string;
  status: 'open' | 'collected' | 'cancelled';
  paid: boolean;
  inscription: string;
};
type Page = { data: { customers: Named[]; products: Named[]; orders: Order[] }; selected: () => string | undefined };

const examples = {
  place: [
    'order a cheesecake for Anna on Friday',
    'Ben wants 6 croissants tomorrow at 9',
    'new order',
    'two apple pies for Mia, Saturday',
    'put Tom down for a lemon tart',
    'Anna would like a cake for the 20th',
  ],
  move: [
    "move Anna's order to Monday",
    'Ben is coming at 4 instead',
    'reschedule that',
    "push Mia's cake back to Friday at 11",
    'change the pickup time',
    "can we change Tom's day?",
    'could you move the pickup?',
    'Monday at 2 instead',
    'Tom will collect it tomorrow instead',
  ],
  quantity: [
    "make Anna's order 3",
    'Ben wants 10 buns instead of 6',
    'change the quantity',
    'make it 4',
    "increase Mia's croissants to 20",
    'Tom only needs two now',
    'Anna needs 30 rolls, not 20',
    'the school wants 15 tarts now, not 12',
  ],
  inscribe: [
    "write Happy Birthday on Anna's cake",
    'the cake should say "Well done"',
    'change the inscription',
    "put Happy Anniversary on Tom's cake",
    'it needs a message on top',
    "pipe Congratulations on Ben's",
    "set Mia's inscription to Good luck",
  ],
  collect: [
    'Anna picked up her order',
    'mark it as collected',
    'Ben has collected his bread',
    "handed over Mia's cake",
    'Tom just came and took his',
  ],
  pay: ['Anna has paid', 'mark it as paid', 'Ben paid for his cake', 'took payment from Mia', 'Tom settled up by card'],
  cancel: [
    "cancel Anna's order",
    "Ben doesn't want the cake any more",
    'cancel this one',
    "scrap Mia's buns",
    'Tom called it off',
  ],
  show: [
    'when is Anna picking up?',
    'has Ben paid?',
    'how many croissants did Mia order?',
    "what does Tom's cake say?",
    'has it been collected?',
    'was that order cancelled?',
    'is it paid for?',
    'Tom still owes for his',
    'Ben has not paid',
    'Mia has not collected it yet',
  ],
  list: [
    'what is due tomorrow?',
    'show the orders',
    "who hasn't paid yet?",
    'who is coming on Friday?',
    'list all orders for Anna',
    'any cheesecakes today?',
  ],
  none: [
    'how much is a cheesecake?',
    'add a new customer',
    'add bagels to the menu',
    'change the price of bread',
    'how do I bake sourdough?',
    'thanks, all done',
    'that will be all for now',
  ],
};

// Names that `pick` does not match by itself.
const aliases: Partial<Record<string, string[]>> = {
  'sourdough loaf': ['sourdough loaves', 'bread'],
  'cinnamon bun': ['cinnamon buns'],
  'apple pie': ['apple pies'],
};
const between = ['07:00', '18:00'] as const;
const closed = `Nothing changed: pickups are from ${between[0]} to ${between[1]}.`;
const isClosed = (at?: string) => at !== undefined && (at < between[0] || at > between[1]);
const blankOrder = () => ({ id: crypto.randomUUID(), status: 'open' as const, paid: false, inscription: '' });
const nameOf = (list: Named[], id: string) => list.find((each) => each.id === id)?.name ?? id;

export function bakery({ data, selected }: Page): ChatOptions {
  const title = (o: Order) => `${nameOf(data.customers, o.customerId)}, ${nameOf(data.products, o.productId)}`;
  const label = (o: Order) => `${title(o)}, ${o.day} at ${o.time}`;
  const describe = (o: Order) =>
    `${label(o)}: quantity ${o.quantity}, ${o.status}, ${o.paid ? 'paid' : 'unpaid'}` +
    (o.inscription && `, "${o.inscription}"`);
  const ordersOf = (c?: Named) => data.orders.filter((o) => !c || o.customerId === c.id);
  const current = () => data.orders.find(({ id }) => id === selected());
  const order = pick(() => data.orders, { label, default: current, ask: 'Which order?' });
  const customer = { label: (c: Named) => c.name, description: 'Who orders.', ask: 'For whom?' };
  const anyCustomer = pick(() => data.customers, { ...customer, optional: true });
  const product = {
    label: (p: Named) => [p.name, ...(aliases[p.name] ?? [])],
    description: 'The bake.',
    ask: 'Which product?',
  };
  const quantity = { min: 1, integer: true, ask: 'How many?' };
  const pickup = { day: day({ ask: 'Which pickup day?' }), time: time({ between, default: () => '10:00' }) };
  const inscription = quote({ description: 'The words to pipe.', ask: 'What should it say? Put it in quotes.' });
  const updated = (o: Order) => `Updated ${describe(o)}.`;

  const tools = {
    place_order: tool({
      description: 'Places a new order for a customer.',
      examples: examples.place,
      input: fields({
        customer: pick(() => data.customers, customer),
        product: pick(() => data.products, product),
        quantity: number({ ...quantity, default: () => 1 }),
        ...pickup,
      }),
      execute({ customer, product, ...details }) {
        if (isClosed(details.time)) return closed;
        const placed = { ...blankOrder(), customerId: customer.id, productId: product.id, ...details };
        data.orders.push(placed);
        return `Placed ${describe(placed)}.`;
      },
      reply: (text) => text,
    }),
    move_pickup: tool({
      description: "Changes an order's pickup day or time.",
      examples: examples.move,
      input: fields({ order, day: day({ optional: true }), time: time({ between, optional: true }) }),
      execute({ order, ...changes }) {
        if (isClosed(changes.time)) return closed;
        return changes.day || changes.time ? updated(Object.assign(order, changes)) : 'To which day or time?';
      },
      reply: (text) => text,
    }),
    change_quantity: tool({
      description: 'Changes the quantity of an existing order.',
      examples: examples.quantity,
      input: fields({ order, quantity: number(quantity) }),
      execute: ({ order, quantity }) => Object.assign(order, { quantity }),
      reply: updated,
    }),
    set_inscription: tool({
      description: "Sets the words piped on an order's cake.",
      examples: examples.inscribe,
      input: fields({ order, inscription }),
      execute: ({ order, inscription }) => Object.assign(order, { inscription }),
      reply: updated,
    }),
    mark_collected: tool({
      description: 'Marks an order as collected.',
      examples: examples.collect,
      input: fields({ order }),
      execute: ({ order }) => Object.assign(order, { status: 'collected' }),
      reply: updated,
    }),
    mark_paid: tool({
      description: 'Marks an order as paid.',
      examples: examples.pay,
      input: fields({ order }),
      execute: ({ order }) => Object.assign(order, { paid: true }),
      reply: updated,
    }),
    cancel_order: tool({
      description: 'Cancels an order.',
      examples: examples.cancel,
      input: fields({ order }),
      needsApproval: true,
      execute: ({ order }) => Object.assign(order, { status: 'cancelled' }),
      reply: updated,
    }),
    show_order: tool({
      description: 'Answers a question about one order.',
      examples: examples.show,
      input: fields({ order }),
      execute: ({ order }) => order,
      reply: describe,
    }),
    list_orders: tool({
      description: 'Lists the orders, of one customer or on one day if the user names those.',
      examples: examples.list,
      input: fields({ customer: anyCustomer, day: day({ optional: true }) }),
      execute: ({ customer, day }) => ordersOf(customer).filter((o) => !day || o.day === day),
      reply: (orders) => orders.map(describe).join('\n') || 'There are no such orders.',
    }),
  };

  return {
    system: "You keep a bakery's order book.",
    tools,
    noToolExamples: examples.none,
    context() {
      const open = current();
      return { selectedOrder: open && title(open) };
    },
  };
}
