// Model-labelled. These are only for reporting: tune on tuning.ts. Once their failures have guided a change, move them
// there and write new ones.
import { type Conversation, done, open } from './conversation.js';

const PETS = [
  open('🐶 Book the dog groomer'),
  open('Order flea treatment', 'high'),
  done('Clean the fish tank'),
  open('Fix the cat flap'),
  done('Pay the kennel deposit'),
];
const BAND = [
  open('Restring the guitar'),
  open('Send the setlist to Priya'),
  open('Send the setlist to Owen'),
  done('🎤 Borrow a microphone'),
  open('Design the gig poster', 'low'),
];
const CAR = [
  open('Replace the wiper blades'),
  done('Check the tyre pressure'),
  open('Appeal the speeding fine', 'high'),
  open('🧽 Vacuum the seats', 'low'),
];

export const HELD_OUT: readonly Conversation[] = [
  { kind: 'add', list: [], messages: ['New task: defrost the freezer'], added: [open('Defrost the freezer')] },
  {
    kind: 'add',
    list: PETS,
    messages: ["don't let me forget to trim the rabbit's claws"],
    added: [open("Trim the rabbit's claws|Trim rabbit claws")],
  },
  {
    kind: 'add',
    list: CAR,
    messages: ['Could you put polish the headlights on there? Low priority'],
    added: [open('Polish the headlights', 'low')],
  },
  {
    kind: 'add',
    list: [],
    messages: ['I need to hem my trousers and descale the kettle, add both please'],
    added: [open('Hem my trousers'), open('Descale the kettle')],
  },
  {
    kind: 'add',
    list: BAND,
    messages: ['add confirm the venue (high priority) and label the cables (low priority)'],
    added: [open('Confirm the venue', 'high'), open('Label the cables', 'low')],
  },
  {
    kind: 'add',
    list: CAR,
    messages: ['Jot down "Find the spare key"', "One more, and it's urgent: top up the brake fluid"],
    added: [open('Find the spare key'), open('Top up the brake fluid', 'high')],
  },

  {
    kind: 'finish',
    list: PETS,
    messages: ['Just booked the dog groomer'],
    changed: { '🐶 Book the dog groomer': { done: true } },
  },
  {
    kind: 'finish',
    list: BAND,
    messages: ['I sent Owen the setlist, you can check that off'],
    changed: { 'Send the setlist to Owen': { done: true } },
  },
  {
    kind: 'finish',
    list: CAR,
    messages: ['wiper blades done'],
    changed: { 'Replace the wiper blades': { done: true } },
  },
  {
    kind: 'finish',
    list: BAND,
    messages: ['Set the gig poster to finished'],
    changed: { 'Design the gig poster': { done: true } },
  },
  {
    kind: 'finish',
    list: PETS,
    messages: ['Tick off the flea treatment and the cat flap please'],
    changed: { 'Order flea treatment': { done: true }, 'Fix the cat flap': { done: true } },
  },

  {
    kind: 'untick',
    list: PETS,
    messages: ['untick the fish tank'],
    changed: { 'Clean the fish tank': { done: false } },
  },
  {
    kind: 'untick',
    list: BAND,
    messages: ['The microphone fell through, so put that back to not done'],
    changed: { '🎤 Borrow a microphone': { done: false } },
  },
  {
    kind: 'untick',
    list: CAR,
    messages: ['Could you mark the tyre pressure one as incomplete?'],
    changed: { 'Check the tyre pressure': { done: false } },
  },
  {
    kind: 'untick',
    list: PETS,
    messages: ["Oops, I haven't paid the kennel deposit after all"],
    changed: { 'Pay the kennel deposit': { done: false } },
  },

  {
    kind: 'change',
    list: BAND,
    messages: ["Make Priya's setlist high priority"],
    changed: { 'Send the setlist to Priya': { priority: 'high' } },
  },
  {
    kind: 'change',
    list: PETS,
    messages: ['the cat flap can wait, drop it to low'],
    changed: { 'Fix the cat flap': { priority: 'low' } },
  },
  {
    kind: 'change',
    list: CAR,
    messages: ['Vacuuming the seats should be normal priority'],
    changed: { '🧽 Vacuum the seats': { priority: 'normal' } },
  },
  {
    kind: 'change',
    list: BAND,
    messages: ['Rename the guitar task to "Restring the bass"'],
    changed: { 'Restring the guitar': { title: 'Restring the bass' } },
  },

  {
    kind: 'delete',
    list: CAR,
    messages: ["I'm not going to appeal the speeding fine, take it off my list"],
    changed: { 'Appeal the speeding fine': 'deleted' },
  },
  { kind: 'delete', list: BAND, messages: ['remove gig poster'], changed: { 'Design the gig poster': 'deleted' } },
  {
    kind: 'delete',
    list: PETS,
    messages: ['Can you delete the one about the groomer?'],
    changed: { '🐶 Book the dog groomer': 'deleted' },
  },

  { kind: 'absent', list: CAR, messages: ['check off the oil change'] },
  { kind: 'absent', list: PETS, messages: ['Delete the hamster cage one please'] },
  { kind: 'absent', list: BAND, messages: ['Do I have anything on here about drumsticks?'] },
  { kind: 'absent', list: CAR, messages: ['Set replace the battery to completed'] },

  {
    kind: 'mixed',
    list: [],
    messages: ['put frame the photos on my list', "That one's low priority by the way"],
    added: [open('Frame the photos', 'low')],
  },
  {
    kind: 'mixed',
    list: BAND,
    messages: ['What have I got left to do?', "I've restrung the guitar", 'Also add learn the new song'],
    changed: { 'Restring the guitar': { done: true } },
    added: [open('Learn the new song')],
  },
  {
    kind: 'mixed',
    list: CAR,
    messages: ['Add wash the floor mats', 'On second thought, delete that', 'Bump the wiper blades up to high'],
    changed: { 'Replace the wiper blades': { priority: 'high' } },
  },
  {
    kind: 'mixed',
    list: PETS,
    messages: ['hey there', 'Mark the flea treatment done and add buy birdseed', "Thanks, that's all"],
    changed: { 'Order flea treatment': { done: true } },
    added: [open('Buy birdseed|Buy bird seed')],
  },
];
