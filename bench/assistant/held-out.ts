// Model-labelled. These were written before the tools were tuned, and are only for reporting: tune on tuning.ts.
import { type Conversation, done, open } from './conversation.js';

const HOME = [
  open('🧺 Do the laundry'),
  open('Fix the leaking tap', 'high'),
  done('Order printer ink'),
  open('Call Grandma'),
];
const WORK = [
  open('Send the invoice to Acme'),
  open('Prepare slides for Monday', 'high'),
  done('Book the meeting room'),
  open('Review the budget', 'low'),
  done('Update the wiki'),
];
const TRIP = [open('Buy sunscreen'), open('Buy train tickets'), done('✈️ Check in online'), open('Pack the suitcase')];

export const HELD_OUT: readonly Conversation[] = [
  { kind: 'add', list: [], messages: ['Put "Descale the kettle" on my list'], added: [open('Descale the kettle')] },
  { kind: 'add', list: HOME, messages: ['remind me to take out the bins'], added: [open('Take out the bins')] },
  {
    kind: 'add',
    list: WORK,
    messages: ['New task, high priority: sign the contract'],
    added: [open('Sign the contract', 'high')],
  },
  {
    kind: 'add',
    list: [],
    messages: ['Add a task to sweep the porch, and a high priority task to file the tax return'],
    added: [open('Sweep the porch'), open('File the tax return', 'high')],
  },
  {
    kind: 'add',
    list: TRIP,
    messages: ['Please add charge the camera (low priority) and print the visa (high priority).'],
    added: [open('Charge the camera', 'low'), open('Print the visa', 'high')],
  },
  {
    kind: 'add',
    list: HOME,
    messages: ['I need to mow the lawn', 'Also add oil the gate, with low priority'],
    added: [open('Mow the lawn'), open('Oil the gate', 'low')],
  },

  { kind: 'finish', list: HOME, messages: ['Tick off the laundry'], changed: { '🧺 Do the laundry': { done: true } } },
  { kind: 'finish', list: HOME, messages: ['I just called Grandma'], changed: { 'Call Grandma': { done: true } } },
  {
    kind: 'finish',
    list: WORK,
    messages: ['The slides are done'],
    changed: { 'Prepare slides for Monday': { done: true } },
  },
  {
    kind: 'finish',
    list: TRIP,
    messages: ['mark train tickets complete'],
    changed: { 'Buy train tickets': { done: true } },
  },
  {
    kind: 'finish',
    list: WORK,
    messages: ['Can you mark the invoice and the budget review as finished?'],
    changed: { 'Send the invoice to Acme': { done: true }, 'Review the budget': { done: true } },
  },

  { kind: 'untick', list: HOME, messages: ['Uncheck printer ink'], changed: { 'Order printer ink': { done: false } } },
  {
    kind: 'untick',
    list: WORK,
    messages: ["The wiki task isn't actually finished"],
    changed: { 'Update the wiki': { done: false } },
  },
  {
    kind: 'untick',
    list: TRIP,
    messages: ['Mark "Check in online" as not done'],
    changed: { '✈️ Check in online': { done: false } },
  },
  {
    kind: 'untick',
    list: WORK,
    messages: ['Please reopen the meeting room one'],
    changed: { 'Book the meeting room': { done: false } },
  },

  {
    kind: 'change',
    list: WORK,
    messages: ['Make the budget review high priority'],
    changed: { 'Review the budget': { priority: 'high' } },
  },
  {
    kind: 'change',
    list: HOME,
    messages: ['set the tap to normal priority'],
    changed: { 'Fix the leaking tap': { priority: 'normal' } },
  },
  {
    kind: 'change',
    list: TRIP,
    messages: ['Sunscreen should be low priority'],
    changed: { 'Buy sunscreen': { priority: 'low' } },
  },
  {
    kind: 'change',
    list: HOME,
    messages: ['Rename "Call Grandma" to "Visit Grandma"'],
    changed: { 'Call Grandma': { title: 'Visit Grandma' } },
  },

  { kind: 'delete', list: TRIP, messages: ['Take sunscreen off the list'], changed: { 'Buy sunscreen': 'deleted' } },
  { kind: 'delete', list: WORK, messages: ['delete the wiki task'], changed: { 'Update the wiki': 'deleted' } },
  {
    kind: 'delete',
    list: HOME,
    messages: ['Get rid of the laundry one, please'],
    changed: { '🧺 Do the laundry': 'deleted' },
  },

  { kind: 'absent', list: HOME, messages: ['Mark the haircut as done'] },
  { kind: 'absent', list: WORK, messages: ['Remove the task about the Christmas party'] },
  { kind: 'absent', list: TRIP, messages: ['Do I have anything about travel insurance?'] },
  { kind: 'absent', list: TRIP, messages: ['Tick off buy a guidebook'] },

  {
    kind: 'mixed',
    list: [],
    messages: ['Add a task to return the library books', 'Make it high priority'],
    added: [open('Return the library books', 'high')],
  },
  {
    kind: 'mixed',
    list: TRIP,
    messages: ['What do I still have to do?', 'The suitcase is packed now', 'Add exchange money'],
    changed: { 'Pack the suitcase': { done: true } },
    added: [open('Exchange money')],
  },
  {
    kind: 'mixed',
    list: HOME,
    messages: ['I fixed the tap', 'Sorry, it still drips. Untick it.', 'Add a high priority task to phone the plumber'],
    added: [open('Phone the plumber', 'high')],
  },
  {
    kind: 'mixed',
    list: WORK,
    messages: ['Good morning!', 'Delete the meeting room task and add order lunch', 'Thanks, that is all'],
    changed: { 'Book the meeting room': 'deleted' },
    added: [open('Order lunch')],
  },
];
