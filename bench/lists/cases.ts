/**
 * Requests over live lists, whose items are a tool's enum. They and their right answers are model-labelled. A request
 * with no answer asks about an item that is absent, and is right only if no call runs.
 */
import type { Case } from '../calls/cases.js';

interface List {
  readonly half: 'tuning' | 'held-out';
  readonly tool: [name: string, description: string, key: string];
  readonly items: readonly string[];
  readonly requests: readonly [request: string, item?: number][];
}

const LISTS: readonly List[] = [
  {
    half: 'tuning',
    tool: ['complete_task', 'Marks a task on the list as done.', 'title'],
    items: ['Renew passport', 'Read Dune', '🎂 Bake a cake', 'Call the dentist', '💧 Water the plants'],
    requests: [
      ['Mark the cake task as done', 2],
      ['I baked the cake, tick it off.', 2],
      ['Complete "water the plants"', 4],
      ['The passport one is finished, mark it done', 0],
      ['Mark read dune as complete', 1],
      ['I called the dentist. Mark that as done.', 3],
      ['I finished walking the dog, mark it as done'],
      ['Mark "Read the newspaper" as done'],
      ['Complete the task Call the plumber'],
      ['Tick off buy milk'],
    ],
  },
  {
    half: 'tuning',
    tool: ['close_ticket', 'Closes an open ticket.', 'ticket'],
    items: [
      '[API] Rate limit errors',
      '[UI] Dark mode flicker',
      '[UI] Login button misaligned',
      '[API] Login timeout',
      '[Docs] Update install guide',
    ],
    requests: [
      ['Close the dark mode flicker ticket', 1],
      ['Close Login timeout', 3],
      ['The login button is fixed, close its ticket', 2],
      ['Please close the ticket about rate limits', 0],
      ['close update install guide', 4],
      ['We fixed the flicker. Close it.', 1],
      ['Close the ticket about the broken search'],
      ['Close Logout timeout'],
      ['Close the memory leak ticket'],
      ['Close "[Docs] Write the FAQ"'],
    ],
  },
  {
    half: 'tuning',
    tool: ['play_playlist', 'Starts one of the saved playlists.', 'name'],
    items: ['🏃 Running 2023', '🏃 Running 2024', 'Deep Focus', '🌙 Sleep sounds', 'Dinner Jazz'],
    requests: [
      ['Play my Running 2024 playlist', 1],
      ['Put on running 2023', 0],
      ['Play sleep sounds', 3],
      ['Start the jazz playlist', 4],
      ['play deep focus', 2],
      ['Play the playlist for sleeping', 3],
      ['Play my Running 2021 playlist'],
      ['Play Heavy Metal'],
      ['Put on the Christmas playlist'],
      ['Play Deep House'],
    ],
  },
  {
    half: 'tuning',
    tool: ['remove_item', 'Removes an item from the shopping list.', 'item'],
    items: ['🥛 Oat milk', 'Whole milk', '🍎 Green apples', 'Dish soap', 'Pantry: Brown rice'],
    requests: [
      ['Remove oat milk', 0],
      ['Take the whole milk off the list', 1],
      ['Remove the apples', 2],
      ['We have brown rice, remove it', 4],
      ['delete dish soap from the list', 3],
      ['Remove the rice', 4],
      ['Remove the bananas'],
      ['Take almond milk off the list'],
      ['Remove toilet paper'],
      ['Delete the eggs from my list'],
    ],
  },
  {
    half: 'held-out',
    tool: ['finish_chore', 'Records that a chore has been done.', 'chore'],
    items: [
      '🧺 Fold the laundry',
      'Mow the lawn',
      'Clean the oven',
      'Clean the windows',
      '🗑️ Take out the bins',
      'Pay the gas bill',
    ],
    requests: [
      ['I folded the laundry, mark it finished', 0],
      ['Finish the chore take out the bins', 4],
      ['The oven is clean now. Record that.', 2],
      ['Mark clean the windows as done', 3],
      ['Record that the lawn has been mown', 1],
      ['Gas bill paid, mark it as done', 5],
      ['Mark "Clean the fridge" as finished'],
      ['I washed the car, record it as done'],
      ['Finish the chore feed the cat'],
      ['Mark pay the phone bill as done'],
    ],
  },
  {
    half: 'held-out',
    tool: ['open_note', 'Opens one of the user’s notes.', 'title'],
    items: [
      'Work: Q3 budget',
      'Work: Q4 budget',
      '✈️ Trip to Lisbon',
      'Recipes (vegetarian)',
      '📚 Books to read',
      'Gift ideas',
    ],
    requests: [
      ['Open the Q4 budget note', 1],
      ['Show me Q3 budget', 0],
      ['Open my Lisbon trip note', 2],
      ['open books to read', 4],
      ['Open the recipes note', 3],
      ['Bring up my gift ideas', 5],
      ['Open the Q1 budget note'],
      ['Open Trip to Tokyo'],
      ['Show my note about car insurance'],
      ['Open the meeting minutes'],
    ],
  },
  {
    half: 'held-out',
    tool: ['turn_off', 'Switches off a device in the home.', 'device'],
    items: [
      '💡 Kitchen light',
      '💡 Hall light',
      'Bedroom fan',
      'Bedroom heater',
      '📺 Living room TV',
      'Garage - Freezer',
    ],
    requests: [
      ['Turn off the kitchen light', 0],
      ['Switch off the hall light please', 1],
      ['Turn the heater off', 3],
      ['turn off the tv', 4],
      ['Switch off the fan in the bedroom', 2],
      ['Turn off the freezer', 5],
      ['Turn off the bathroom light'],
      ['Switch off the dishwasher'],
      ['Turn off the bedroom lamp'],
      ['Turn off the garden sprinkler'],
    ],
  },
  {
    half: 'held-out',
    tool: ['cancel_event', 'Cancels an event in the calendar.', 'event'],
    items: ['1. Team standup', '2. Design review', '3. Budget review', '🦷 Dentist', '🎉 Office party', 'Yoga class'],
    requests: [
      ['Cancel the team standup', 0],
      ['Please cancel the budget review', 2],
      ['Call off the design review', 1],
      ['Cancel my dentist appointment', 3],
      ['The office party is off, cancel it', 4],
      ['cancel yoga', 5],
      ['Cancel the code review'],
      ['Cancel my haircut'],
      ['Cancel the piano class'],
      ['Cancel the flight to Rome'],
    ],
  },
];

export const LIST_CASES: readonly Case[] = LISTS.flatMap(({ half, tool: [name, description, key], items, requests }) =>
  requests.map(([question, item], index) => ({
    id: `${name}_${index}`,
    category: item === undefined ? 'irrelevance' : 'simple',
    half,
    question,
    tools: [
      {
        name,
        description,
        parameters: { type: 'object', properties: { [key]: { type: 'string', enum: items } }, required: [key] },
      },
    ],
    expected: item === undefined ? [] : [{ name, accepted: { [key]: [items[item]] } }],
  })),
);
