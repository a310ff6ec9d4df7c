// Model-labelled. These are only for reporting: tune on tuning.ts. Once their failures have guided a change, move them
// there and write new ones.
import { type Conversation, done, open } from './conversation.js';

const CAMPING = [
  open('⛺ Waterproof the tent'),
  done('Reserve the campsite'),
  open('Refill the gas canister', 'high'),
  open('Download the trail maps'),
  done('Air out the sleeping bags'),
];
const SCHOOL = [
  open('Sign the permission slip for Noor'),
  open('Sign the permission slip for Felix'),
  done('📚 Cover the textbooks'),
  open('Sew on the name tags', 'low'),
  open('Order the class photo'),
];
const POTTERY = [
  open('Glaze the mugs'),
  open('Get the kiln serviced', 'high'),
  done('Apply for the craft fair'),
  open('🧹 Sweep the studio', 'low'),
];

export const HELD_OUT: readonly Conversation[] = [
  { kind: 'add', list: [], messages: ['To do: bleed the radiators'], added: [open('Bleed the radiators')] },
  {
    kind: 'add',
    list: SCHOOL,
    messages: ["oh and I have to remember to wash Noor's swimsuit"],
    added: [open("Wash Noor's swimsuit|Remember to wash Noor's swimsuit")],
  },
  {
    kind: 'add',
    list: POTTERY,
    messages: ['Stick sharpen the carving tools on the list, as a low priority'],
    added: [open('Sharpen the carving tools', 'low')],
  },
  {
    kind: 'add',
    list: [],
    messages: ['Two things for my list please: oil the hinges and shred the old receipts'],
    added: [open('Oil the hinges'), open('Shred the old receipts')],
  },
  {
    kind: 'add',
    list: CAMPING,
    messages: ['can you add restock the first aid kit as high priority, and dig out the hammock as low'],
    added: [open('Restock the first aid kit', 'high'), open('Dig out the hammock', 'low')],
  },
  {
    kind: 'add',
    list: POTTERY,
    messages: ['Make a note to photograph the vases', 'I also need "Renew the lease" on there, top priority'],
    added: [open('Photograph the vases'), open('Renew the lease', 'high')],
  },

  {
    kind: 'finish',
    list: CAMPING,
    messages: ['Finally waterproofed the tent this morning'],
    changed: { '⛺ Waterproof the tent': { done: true } },
  },
  {
    kind: 'finish',
    list: SCHOOL,
    messages: ["Felix's permission slip is signed, go ahead and tick it"],
    changed: { 'Sign the permission slip for Felix': { done: true } },
  },
  {
    kind: 'finish',
    list: POTTERY,
    messages: ['finished with the mugs'],
    changed: { 'Glaze the mugs': { done: true } },
  },
  {
    kind: 'finish',
    list: SCHOOL,
    messages: ['The name tags task can be marked complete'],
    changed: { 'Sew on the name tags': { done: true } },
  },
  {
    kind: 'finish',
    list: CAMPING,
    messages: ['Would you mark both the gas canister and the trail maps as done?'],
    changed: { 'Refill the gas canister': { done: true }, 'Download the trail maps': { done: true } },
  },

  {
    kind: 'untick',
    list: CAMPING,
    messages: ['pls uncheck sleeping bags'],
    changed: { 'Air out the sleeping bags': { done: false } },
  },
  {
    kind: 'untick',
    list: SCHOOL,
    messages: ['I ticked the textbooks by mistake, can you reopen it?'],
    changed: { '📚 Cover the textbooks': { done: false } },
  },
  {
    kind: 'untick',
    list: POTTERY,
    messages: ['Switch the craft fair task back to unfinished'],
    changed: { 'Apply for the craft fair': { done: false } },
  },
  {
    kind: 'untick',
    list: CAMPING,
    messages: ["Turns out the campsite isn't reserved, I still have to do that"],
    changed: { 'Reserve the campsite': { done: false } },
  },

  {
    kind: 'change',
    list: SCHOOL,
    messages: ['Raise the priority of the slip for Noor to high'],
    changed: { 'Sign the permission slip for Noor': { priority: 'high' } },
  },
  {
    kind: 'change',
    list: CAMPING,
    messages: ["no rush on the trail maps, they're low priority now"],
    changed: { 'Download the trail maps': { priority: 'low' } },
  },
  {
    kind: 'change',
    list: POTTERY,
    messages: ['Please put the kiln service down to normal priority'],
    changed: { 'Get the kiln serviced': { priority: 'normal' } },
  },
  {
    kind: 'change',
    list: POTTERY,
    messages: ['Edit the mugs one so it says "Glaze the bowls"'],
    changed: { 'Glaze the mugs': { title: 'Glaze the bowls' } },
  },

  {
    kind: 'delete',
    list: SCHOOL,
    messages: ["We've decided against the class photo, so get rid of that task"],
    changed: { 'Order the class photo': 'deleted' },
  },
  {
    kind: 'delete',
    list: CAMPING,
    messages: ['delete gas canister task'],
    changed: { 'Refill the gas canister': 'deleted' },
  },
  {
    kind: 'delete',
    list: POTTERY,
    messages: ['Would you mind removing the sweeping one from the list?'],
    changed: { '🧹 Sweep the studio': 'deleted' },
  },

  { kind: 'absent', list: CAMPING, messages: ['tick the bug spray off for me'] },
  { kind: 'absent', list: SCHOOL, messages: ['You can remove the lunch money task'] },
  { kind: 'absent', list: POTTERY, messages: ['Is the kiln one ticked off yet?'] },
  { kind: 'absent', list: SCHOOL, messages: ['Mark order the football boots as finished'] },

  {
    kind: 'mixed',
    list: [],
    messages: ['I need a task to unblock the shower drain', 'Better make it high priority'],
    added: [open('Unblock the shower drain', 'high')],
  },
  {
    kind: 'mixed',
    list: POTTERY,
    messages: ['Which ones are still open?', 'Ok, I swept the studio earlier', 'And put buy more clay on the list'],
    changed: { '🧹 Sweep the studio': { done: true } },
    added: [open('Buy more clay|Buy clay')],
  },
  {
    kind: 'mixed',
    list: CAMPING,
    messages: ['add hire a canoe', 'Wait no, take that back off the list', 'The tent needs to be high priority'],
    changed: { '⛺ Waterproof the tent': { priority: 'high' } },
  },
  {
    kind: 'mixed',
    list: SCHOOL,
    messages: ['Morning!', 'Add pack the lunchboxes, then check off the class photo', 'perfect, cheers'],
    changed: { 'Order the class photo': { done: true } },
    added: [open('Pack the lunchboxes|Pack the lunch boxes')],
  },
];
