// The job book of a bicycle repair shop, written from the manual alone and then tuned.

import { type ChatOptions, tool } from 'toolmask';
import { day, field, fields, pick, quote } from 'toolmask/fields';
import { z } from 'zod';

type Customer = { id: string; name: string; phone: string };
type Part = { id: string; name: string; stock: number; price: number };
type Progress = { dueDay: string; mechanic: string; status: string; price: number; paid: boolean };
type Job = { id: string; customerId: string; service: string } & Progress;
type Page = { data: { customers: Customer[]; jobs: Job[]; parts: Part[] }; selected: () => string | undefined };
type Edit = { description: string; examples: string[]; changes: Parameters<typeof fields>[0] };

const SERVICES = ['puncture', 'brakes', 'gears', 'wheel truing', 'full service'];
const MECHANICS = ['Dana', 'Omar', 'Lucy', 'unassigned'];
const NEW_JOB = { mechanic: 'unassigned', status: 'booked', price: 0, paid: false };

const newId = () => crypto.randomUUID();
const restock = (stock: number, by: number) => ({ counted: by, delivered: stock + by, used: stock - by });
const numbers = ({ text }: { text: string }) =>
  [...text.matchAll(/\d+(\.\d+)?/g)].map((m) => ({ start: m.index, end: m.index + m[0].length, value: Number(m[0]) }));

export function garage({ data, selected }: Page): ChatOptions {
  const chosen = <T extends { id: string }>(items: T[]) => items.find(({ id }) => id === selected());
  const title = (job: Job) => `${data.customers.find(({ id }) => id === job.customerId)?.name} ${job.service}`;
  const line = (j: Job) => [title(j), j.dueDay, j.mechanic, j.status, `£${j.price}`, j.paid ? 'paid' : 'unpaid'].join();
  const job = pick(() => data.jobs, { label: title, default: () => chosen(data.jobs) });
  const customer = pick(() => data.customers, { label: ({ name }) => name, default: () => chosen(data.customers) });
  const part = pick(() => data.parts, { label: ({ name }) => name, default: () => chosen(data.parts) });
  const phone = quote({ description: 'The phone number.', ask: 'What is the phone number?' });
  const extras = { mechanic: pick(MECHANICS, { optional: true }), price: field({ find: numbers, optional: true }) };
  const edit = ({ changes, ...about }: Edit) => {
    const execute = ({ job, ...values }: { job: Job }) => Object.assign(job, values);
    return tool({ ...about, input: fields({ job, ...changes }), execute, reply: line });
  };
  const tools = {
    look_up: tool({
      description: 'Answers a question about the jobs, customers or parts.',
      examples: ["what's due today?", 'who owes us?', 'is her bike ready?', 'how many tyres left?', "Tom's number?"],
      input: z.object({ table: z.enum(['jobs', 'customers', 'parts']) }),
      execute: ({ table }) => (table === 'jobs' ? data.jobs.map(line) : data[table]),
    }),
    book_job: tool({
      description: 'Books a new repair job for a customer.',
      examples: ['book Tom in for brakes on Friday', 'new job', 'Mia needs a puncture fixed by Monday', 'book her in'],
      input: fields({ customer, service: pick(SERVICES), dueDay: day({ ask: 'For which day?' }), ...extras }),
      execute: ({ customer, ...job }) => data.jobs.push({ id: newId(), customerId: customer.id, ...NEW_JOB, ...job }),
      reply: (count) => `Booked ${line(data.jobs[count - 1])}`,
    }),
    set_status: edit({
      description: 'Sets how far a job has got.',
      examples: ["Tom's bike is ready", 'started on this one', 'Mia has collected hers', 'mark it in progress', 'done'],
      changes: { status: pick(['booked', 'in progress', 'ready', 'collected']) },
    }),
    move_job: edit({
      description: "Moves a job's due day.",
      examples: ["move Tom's job to Friday", 'push it back', "Mia's will be late, say Monday", 'change the due day'],
      changes: { dueDay: day({ ask: 'To which day?' }) },
    }),
    assign_job: edit({
      description: 'Assigns a job to a mechanic.',
      examples: ['give this to Lucy', "Omar will do Mia's", "assign Tom's job to Dana", 'put Dana on it', 'reassign'],
      changes: { mechanic: pick(MECHANICS) },
    }),
    set_price: edit({
      description: "Sets a job's price.",
      examples: ["Tom's job is £40", 'charge Mia 25', 'change the price', 'that one comes to 18', 'price it at 60'],
      changes: { price: field({ find: numbers, ask: 'How much?' }) },
    }),
    set_paid: edit({
      description: 'Marks a job as paid or unpaid.',
      examples: ['Tom has paid', 'mark it paid', "Mia hasn't paid after all", 'he settled up', 'set this to unpaid'],
      changes: { paid: z.boolean() },
    }),
    add_customer: tool({
      description: 'Adds a new customer.',
      examples: ['new customer Tom, 555-0199', 'add Mia as a customer', 'add a customer', 'register Sam, 0770 9001'],
      input: fields({ name: quote({ description: "The customer's name." }), phone }),
      execute: (customer) => data.customers.push({ id: newId(), ...customer }),
      reply: (_, { name, phone }) => `Added ${name}, ${phone}.`,
    }),
    change_phone: tool({
      description: "Changes a customer's phone number.",
      examples: ["Tom's new number is 555-0199", 'change her phone', 'update the number for Mia to 07700 900123'],
      input: fields({ customer, phone }),
      execute: ({ customer, phone }) => Object.assign(customer, { phone }),
      reply: ({ name, phone }) => `${name} is now on ${phone}.`,
    }),
    change_stock: tool({
      description: "Changes a part's stock, after a count, a delivery or a use.",
      examples: ['10 chains came in', 'used 2 tubes', 'set bells to 4', 'I counted 7 tyres', 'take one off the stock'],
      input: fields({ part, amount: field({ find: numbers }), event: z.enum(['counted', 'delivered', 'used']) }),
      execute: ({ part, amount, event }) => Object.assign(part, { stock: restock(part.stock, amount)[event] }),
      reply: ({ name, stock }) => `${name}: ${stock} in stock.`,
    }),
    cancel_job: tool({
      description: 'Cancels a job.',
      examples: ["cancel Tom's job", 'delete this one', "Mia doesn't want the repair any more", 'scrap the booking'],
      input: fields({ job }),
      needsApproval: true,
      execute: ({ job }) => data.jobs.splice(data.jobs.indexOf(job), 1),
      reply: (_, { job }) => `Cancelled ${title(job)}.`,
    }),
  };
  return { system: 'You keep the job book of a bicycle shop.', tools, noToolExamples: ['how do I ride uphill?'] };
}
