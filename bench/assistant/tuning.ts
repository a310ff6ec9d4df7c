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
