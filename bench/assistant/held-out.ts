// Model-labelled. These are only for reporting: tune on tuning.ts. Once their failures have guided a change, move them
// there and write new ones.
import { type Conversation, done, open } from './conversation.js';

const GARDEN = [
  open('🌹 Prune the roses'),
  open('Repair the shed door', 'high'),
  done('Buy compost'),
  open('Phone Uncle Max'),
];
const OFFICE = [
  open('Submit the expense report', 'high'),
  done('Reserve a projector'),
  open('Draft the newsletter'),
  open('Archive old emails', 'low'),
  done('Approve the timesheets'),
];
const MOVE = [open('Get boxes'), open('Get a parking suspension'), done('🚚 Hire the van'), open('Read the gas meter')];

export const HELD_OUT: readonly Conversation[] = [
  { kind: 'add', list: [], messages: ['Stick "Sharpen the knives" on the list'], added: [open('Sharpen the knives')] },
  {
    kind: 'add',
    list: GARDEN,
    messages: ['i must remember to post the birthday card'],
    added: [open('Post the birthday card')],
  },
  {
    kind: 'add',
    list: OFFICE,
    messages: ['Add reply to the auditor, it is high priority'],
    added: [open('Reply to the auditor', 'high')],
  },
  {
    kind: 'add',
    list: [],
    messages: ['I want a task to wash the curtains and an urgent task to renew the insurance'],
    added: [open('Wash the curtains'), open('Renew the insurance', 'high')],
  },
  {
    kind: 'add',
    list: MOVE,
    messages: ['Two new ones. Low priority: donate the sofa. High priority: return the keys.'],
    added: [open('Donate the sofa', 'low'), open('Return the keys', 'high')],
  },
  {
    kind: 'add',
    list: GARDEN,
    messages: ['To do: rake the leaves', 'Add paint the bench too, low priority'],
    added: [open('Rake the leaves'), open('Paint the bench', 'low')],
  },

  {
    kind: 'finish',
    list: GARDEN,
    messages: ['Put a tick on the roses'],
    changed: { '🌹 Prune the roses': { done: true } },
  },
  {
    kind: 'finish',
    list: OFFICE,
    messages: ['I submitted the expense report'],
    changed: { 'Submit the expense report': { done: true } },
  },
  {
    kind: 'finish',
    list: GARDEN,
    messages: ['Shed door is done'],
    changed: { 'Repair the shed door': { done: true } },
  },
  {
    kind: 'finish',
    list: MOVE,
    messages: ['complete the gas meter task'],
    changed: { 'Read the gas meter': { done: true } },
  },
  {
    kind: 'finish',
    list: OFFICE,
    messages: ['Mark both the newsletter and the old emails as completed'],
    changed: { 'Draft the newsletter': { done: true }, 'Archive old emails': { done: true } },
  },

  { kind: 'untick', list: GARDEN, messages: ['Can you uncheck compost?'], changed: { 'Buy compost': { done: false } } },
  {
    kind: 'untick',
    list: OFFICE,
    messages: ["Actually the timesheets aren't done yet"],
    changed: { 'Approve the timesheets': { done: false } },
  },
  { kind: 'untick', list: MOVE, messages: ['mark the van as undone'], changed: { '🚚 Hire the van': { done: false } } },
  {
    kind: 'untick',
    list: OFFICE,
    messages: ['I ticked the projector by mistake, reopen it'],
    changed: { 'Reserve a projector': { done: false } },
  },

  {
    kind: 'change',
    list: OFFICE,
    messages: ['Raise the newsletter to high priority'],
    changed: { 'Draft the newsletter': { priority: 'high' } },
  },
  {
    kind: 'change',
    list: GARDEN,
    messages: ['change the priority of the shed door to normal'],
    changed: { 'Repair the shed door': { priority: 'normal' } },
  },
  {
    kind: 'change',
    list: MOVE,
    messages: ['The boxes are only low priority'],
    changed: { 'Get boxes': { priority: 'low' } },
  },
  {
    kind: 'change',
    list: GARDEN,
    messages: ['Change the title of Phone Uncle Max to Write to Uncle Max'],
    changed: { 'Phone Uncle Max': { title: 'Write to Uncle Max' } },
  },

  {
    kind: 'delete',
    list: MOVE,
    messages: ['Throw away the parking suspension task'],
    changed: { 'Get a parking suspension': 'deleted' },
  },
  { kind: 'delete', list: OFFICE, messages: ['delete projector'], changed: { 'Reserve a projector': 'deleted' } },
  {
    kind: 'delete',
    list: GARDEN,
    messages: ['Please remove the roses from the list'],
    changed: { '🌹 Prune the roses': 'deleted' },
  },

  { kind: 'absent', list: GARDEN, messages: ['Tick the greenhouse task'] },
  { kind: 'absent', list: OFFICE, messages: ['Get rid of the team lunch task'] },
  { kind: 'absent', list: MOVE, messages: ['Is there a task for the broadband?'] },
  { kind: 'absent', list: MOVE, messages: ['Mark get bubble wrap as done'] },

  {
    kind: 'mixed',
    list: [],
    messages: ['Please add service the boiler', 'Give it high priority'],
    added: [open('Service the boiler', 'high')],
  },
  {
    kind: 'mixed',
    list: MOVE,
    messages: ['Which tasks are still open?', 'The boxes are sorted, tick them off', 'Add redirect the post'],
    changed: { 'Get boxes': { done: true } },
    added: [open('Redirect the post')],
  },
  {
    kind: 'mixed',
    list: GARDEN,
    messages: ['I pruned the roses', 'No, only half of them. Uncheck that.', 'Add buy secateurs with high priority'],
    added: [open('Buy secateurs', 'high')],
  },
  {
    kind: 'mixed',
    list: OFFICE,
    messages: ['Good evening', 'Delete the timesheets one and add water the office plants', 'Cheers'],
    changed: { 'Approve the timesheets': 'deleted' },
    added: [open('Water the office plants')],
  },
];
