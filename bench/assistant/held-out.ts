// Model-labelled. These are only for reporting: tune on tuning.ts. Once their failures have guided a change, move them
// there and write new ones.
import { type Conversation, done, open } from './conversation.js';

const FLAT = [
  open('🪟 Clean the windows'),
  open('Replace the smoke alarm', 'high'),
  done('Collect the prescription'),
  open('Text Aunt Vera'),
];
const SCHOOL = [
  open('Hand in the history essay', 'high'),
  done('Borrow a calculator'),
  open('Revise for the chemistry exam'),
  open('Join the chess club', 'low'),
  done('Sign the permission form'),
];
const PARTY = [
  open('Order balloons'),
  open('Order the pizzas'),
  done('💌 Send the invitations'),
  open('Make a playlist'),
];

export const HELD_OUT: readonly Conversation[] = [
  {
    kind: 'add',
    list: [],
    messages: ['Could you add "Pump up the bike tyres"?'],
    added: [open('Pump up the bike tyres')],
  },
  {
    kind: 'add',
    list: FLAT,
    messages: ["i've got to cancel the gym membership"],
    added: [open('Cancel the gym membership')],
  },
  {
    kind: 'add',
    list: SCHOOL,
    messages: ['High priority: apply for the scholarship'],
    added: [open('Apply for the scholarship', 'high')],
  },
  {
    kind: 'add',
    list: [],
    messages: ['Create a high priority task to back up the laptop and a task to dust the shelves'],
    added: [open('Back up the laptop', 'high'), open('Dust the shelves')],
  },
  {
    kind: 'add',
    list: PARTY,
    messages: ['Add hire a speaker as high priority, and polish the glasses as low priority'],
    added: [open('Hire a speaker', 'high'), open('Polish the glasses', 'low')],
  },
  {
    kind: 'add',
    list: FLAT,
    messages: ['Remind me to hoover the stairs', 'And a low priority one: label the jars'],
    added: [open('Hoover the stairs'), open('Label the jars', 'low')],
  },

  {
    kind: 'finish',
    list: FLAT,
    messages: ['You can tick the windows'],
    changed: { '🪟 Clean the windows': { done: true } },
  },
  {
    kind: 'finish',
    list: SCHOOL,
    messages: ['I joined the chess club today'],
    changed: { 'Join the chess club': { done: true } },
  },
  {
    kind: 'finish',
    list: PARTY,
    messages: ['The playlist is complete'],
    changed: { 'Make a playlist': { done: true } },
  },
  { kind: 'finish', list: PARTY, messages: ['set balloons to done'], changed: { 'Order balloons': { done: true } } },
  {
    kind: 'finish',
    list: SCHOOL,
    messages: ['Please check off the essay and the chemistry exam'],
    changed: { 'Hand in the history essay': { done: true }, 'Revise for the chemistry exam': { done: true } },
  },

  {
    kind: 'untick',
    list: FLAT,
    messages: ['untick the prescription please'],
    changed: { 'Collect the prescription': { done: false } },
  },
  {
    kind: 'untick',
    list: SCHOOL,
    messages: ['Oops, the permission form is still not done'],
    changed: { 'Sign the permission form': { done: false } },
  },
  {
    kind: 'untick',
    list: PARTY,
    messages: ['Mark the invitations as incomplete'],
    changed: { '💌 Send the invitations': { done: false } },
  },
  {
    kind: 'untick',
    list: SCHOOL,
    messages: ['Reopen "Borrow a calculator"'],
    changed: { 'Borrow a calculator': { done: false } },
  },

  {
    kind: 'change',
    list: SCHOOL,
    messages: ['Bump the chemistry exam to high priority'],
    changed: { 'Revise for the chemistry exam': { priority: 'high' } },
  },
  {
    kind: 'change',
    list: FLAT,
    messages: ['give the smoke alarm normal priority'],
    changed: { 'Replace the smoke alarm': { priority: 'normal' } },
  },
  {
    kind: 'change',
    list: PARTY,
    messages: ['The playlist can be low priority'],
    changed: { 'Make a playlist': { priority: 'low' } },
  },
  {
    kind: 'change',
    list: PARTY,
    messages: ['Rename the pizzas task to "Order sushi"'],
    changed: { 'Order the pizzas': { title: 'Order sushi' } },
  },

  { kind: 'delete', list: PARTY, messages: ['Erase the balloons task'], changed: { 'Order balloons': 'deleted' } },
  {
    kind: 'delete',
    list: SCHOOL,
    messages: ['remove chess club from my list'],
    changed: { 'Join the chess club': 'deleted' },
  },
  {
    kind: 'delete',
    list: FLAT,
    messages: ['Can you delete the one about Aunt Vera?'],
    changed: { 'Text Aunt Vera': 'deleted' },
  },

  { kind: 'absent', list: FLAT, messages: ['Check off the ironing'] },
  { kind: 'absent', list: SCHOOL, messages: ['Delete the football practice task'] },
  { kind: 'absent', list: PARTY, messages: ['Did I put candles on the list?'] },
  { kind: 'absent', list: PARTY, messages: ['Mark order the drinks as finished'] },

  {
    kind: 'mixed',
    list: [],
    messages: ['New task: renew the parking permit', 'Change that to high priority'],
    added: [open('Renew the parking permit', 'high')],
  },
  {
    kind: 'mixed',
    list: PARTY,
    messages: ["What's left?", 'The pizzas are ordered', 'Add borrow chairs'],
    changed: { 'Order the pizzas': { done: true } },
    added: [open('Borrow chairs')],
  },
  {
    kind: 'mixed',
    list: FLAT,
    messages: [
      'I cleaned the windows',
      'Wait, I missed two. Mark it as not done.',
      'Add an urgent task to find the ladder',
    ],
    added: [open('Find the ladder', 'high')],
  },
  {
    kind: 'mixed',
    list: SCHOOL,
    messages: ['Hi, how are you?', 'Remove the calculator task and add pack gym clothes', 'Great, bye'],
    changed: { 'Borrow a calculator': 'deleted' },
    added: [open('Pack gym clothes')],
  },
];
