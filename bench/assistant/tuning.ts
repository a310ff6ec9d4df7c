// Model-labelled. The tools and the system text were tuned on these, so their score says little.
import { type Conversation, done, open } from './conversation.js';

const LIST = [
  open('Renew passport', 'high'),
  open('Read Dune'),
  open('🎂 Bake a cake'),
  open('Pay rent'),
  done('Buy milk'),
];
const OTHER = [
  done('🎂 Bake a cake'),
  open('Email the landlord'),
  open('Clean the garage', 'low'),
  done('Wash the car'),
];

export const TUNING: readonly Conversation[] = [
  { kind: 'add', list: [], messages: ['Add a task to water the plants'], added: [open('Water the plants')] },
  {
    kind: 'add',
    list: [],
    messages: ['Add a task to water the plants, and a high priority task to pay the rent'],
    added: [open('Water the plants'), open('Pay the rent', 'high')],
  },
  {
    kind: 'add',
    list: [],
    messages: ['Add "Renew passport" with high priority'],
    added: [open('Renew passport', 'high')],
  },
  {
    kind: 'add',
    list: LIST,
    messages: ['I have to book a dentist appointment'],
    added: [open('Book a dentist appointment|Dentist appointment')],
  },
  { kind: 'add', list: LIST, messages: ["don't let me forget to feed the cat"], added: [open('Feed the cat')] },
  {
    kind: 'add',
    list: OTHER,
    messages: ['add buy eggs, buy bread and, low priority, sort the photos'],
    added: [open('Buy eggs'), open('Buy bread'), open('Sort the photos', 'low')],
  },
  { kind: 'add', list: LIST, messages: ['Add a task to pay the rent'] },
  {
    kind: 'finish',
    list: LIST,
    messages: ['Mark the cake task as done'],
    changed: { '🎂 Bake a cake': { done: true } },
  },
  {
    kind: 'finish',
    list: LIST,
    messages: ['The passport one is finished'],
    changed: { 'Renew passport': { done: true } },
  },
  { kind: 'finish', list: LIST, messages: ['I paid the rent'], changed: { 'Pay rent': { done: true } } },
  { kind: 'finish', list: OTHER, messages: ['check off the garage'], changed: { 'Clean the garage': { done: true } } },
  {
    kind: 'finish',
    list: OTHER,
    messages: ['Emailed the landlord this morning'],
    changed: { 'Email the landlord': { done: true } },
  },
  { kind: 'untick', list: OTHER, messages: ['Untick the cake'], changed: { '🎂 Bake a cake': { done: false } } },
  {
    kind: 'untick',
    list: OTHER,
    messages: ["I haven't washed the car after all"],
    changed: { 'Wash the car': { done: false } },
  },
  {
    kind: 'untick',
    list: LIST,
    messages: ['Set the milk back to unfinished'],
    changed: { 'Buy milk': { done: false } },
  },
  {
    kind: 'change',
    list: LIST,
    messages: ['Change the passport to low priority'],
    changed: { 'Renew passport': { priority: 'low' } },
  },
  { kind: 'change', list: LIST, messages: ['The rent is urgent now'], changed: { 'Pay rent': { priority: 'high' } } },
  {
    kind: 'change',
    list: LIST,
    messages: ['Change Read Dune to Read Emma'],
    changed: { 'Read Dune': { title: 'Read Emma' } },
  },
  { kind: 'delete', list: LIST, messages: ['Remove Dune'], changed: { 'Read Dune': 'deleted' } },
  {
    kind: 'delete',
    list: OTHER,
    messages: ["I don't need the garage task any more"],
    changed: { 'Clean the garage': 'deleted' },
  },
  { kind: 'absent', list: LIST, messages: ['I finished walking the dog, mark it as done'] },
  { kind: 'absent', list: LIST, messages: ['Delete pay the gas bill'] },
  { kind: 'absent', list: OTHER, messages: ['Is the gym on my list?'] },
  {
    kind: 'mixed',
    list: LIST,
    messages: ['Hello', 'What is on my list?', 'Done with Dune', 'Thank you!'],
    changed: { 'Read Dune': { done: true } },
  },
  { kind: 'mixed', list: OTHER, messages: ['Hey there', 'Show me my tasks'] },
  {
    kind: 'mixed',
    list: OTHER,
    messages: ['Add call the bank', 'That one is low priority', 'Finish the landlord task and add buy stamps'],
    changed: { 'Email the landlord': { done: true } },
    added: [open('Call the bank', 'low'), open('Buy stamps')],
  },
];
