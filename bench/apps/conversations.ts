/** Follow-ups and double requests to the three apps. They are model-written and model-labelled. */

export interface Exchange {
  readonly user: string;
  readonly call?: readonly [name: string, input: object];
  readonly reply: string;
}

export interface Request {
  readonly text: string;
  /** The tools that it needs, in any order. */
  readonly tools: readonly string[];
  readonly earlier?: readonly Exchange[];
}

const did = (user: string, name: string, input: object, reply: string): Exchange => ({
  user,
  call: [name, input],
  reply,
});
const said = (user: string, reply: string): Exchange => ({ user, reply });
const after = (exchange: Exchange, text: string, ...tools: string[]): Request => ({ text, tools, earlier: [exchange] });
const both = (text: string, ...tools: string[]): Request => ({ text, tools });

const moved = did('move 50 dollars to savings', 'transfer_money', { amount: '50', to: 'savings' }, 'I moved $50.');
const balance = did('how much is in checking', 'get_balance', { account: 'checking' }, 'You have $820 in checking.');
const due = did('when is my water bill due', 'get_bill_due_date', { bill: 'water' }, 'It is due on 4 May.');
const spent = did('what did I spend on food in March', 'get_spending', { category: 'food' }, 'You spent $310.');
const lost = said('I think I lost my card', 'I am sorry to hear that. Shall I freeze your account?');

const lit = did('lights on in the hall', 'turn_lights_on', { house_place: 'hall' }, 'The hall lights are on.');
const louder = did('turn it up by 2', 'volume_up', { change_amount: '2' }, 'The volume is up by 2.');
const red = did('make the lamps red', 'set_light_color', { color_type: 'red' }, 'The lights are red now.');
const cleaning = did('vacuum the kitchen', 'start_vacuum', { house_place: 'kitchen' }, 'The vacuum has started.');
const sleepy = said('I can barely keep my eyes open', 'Would you like me to make some coffee?');

const alarm = did('wake me at 6', 'set_alarm', { time: '6:00' }, 'Your alarm is set for 6:00.');
const milk = did('put milk on my shopping list', 'add_to_list', { list_name: 'shopping', item: 'milk' }, 'Added milk.');
const monday = did('what do I have on Monday', 'find_events', { date: 'Monday' }, 'You have the dentist at 10.');
const mail = did('anything new from Priya?', 'check_inbox', { person: 'Priya' }, 'She asks if lunch is still on.');
const early = said('my flight leaves really early', 'Do you want me to set an alarm for 4 am?');

export const FOLLOW_UPS: Record<string, readonly Request[]> = {
  bank: [
    after(moved, 'send another 20', 'transfer_money'),
    after(moved, 'once more please', 'transfer_money'),
    after(moved, 'perfect, cheers'),
    after(moved, 'so how much is in there now?', 'get_balance'),
    after(balance, 'and savings?', 'get_balance'),
    after(balance, 'how about my joint account', 'get_balance'),
    after(balance, 'oh good, that is more than I thought'),
    after(due, 'and the electric one?', 'get_bill_due_date'),
    after(due, 'ok pay it now', 'pay_bill'),
    after(due, 'how much is it?', 'get_bill_amount'),
    after(spent, 'and in April?', 'get_spending'),
    after(spent, 'now for petrol', 'get_spending'),
    after(lost, 'yes, do it', 'freeze_account'),
    after(lost, 'no wait, I found it'),
    after(said('I want to pay a bill', 'Which bill would you like to pay?'), 'the phone one', 'pay_bill'),
    after(said('my checkbook is empty', 'Should I order new checks?'), 'yep', 'order_checks'),
  ],
  home: [
    after(lit, 'the bedroom as well', 'turn_lights_on'),
    after(lit, 'sorry, I meant the porch', 'turn_lights_on'),
    after(lit, 'now off again', 'turn_lights_off'),
    after(lit, 'lovely, thank you'),
    after(louder, 'make it 3 instead', 'volume_up'),
    after(louder, 'more', 'volume_up'),
    after(louder, 'too loud now', 'volume_down'),
    after(red, 'actually green', 'set_light_color'),
    after(red, 'try purple', 'set_light_color'),
    after(red, 'that looks nice'),
    after(cleaning, 'then the living room', 'start_vacuum'),
    after(cleaning, 'do upstairs too', 'start_vacuum'),
    after(sleepy, 'yes please', 'make_coffee'),
    after(sleepy, 'no thanks'),
    after(said('change the light colour', 'Which colour would you like?'), 'warm yellow', 'set_light_color'),
    after(said('the phone is ringing', 'Shall I mute the speaker?'), 'please do', 'mute'),
  ],
  organiser: [
    after(alarm, 'another at half past', 'set_alarm'),
    after(alarm, 'and one for 7', 'set_alarm'),
    after(alarm, 'actually, cancel it', 'remove_alarm'),
    after(alarm, 'good night'),
    after(milk, 'eggs too', 'add_to_list'),
    after(milk, 'oh and bread', 'add_to_list'),
    after(milk, "what's on it now?", 'show_list'),
    after(monday, 'and Tuesday?', 'find_events'),
    after(monday, 'delete that', 'remove_event'),
    after(monday, 'ugh, I hate the dentist'),
    after(mail, 'tell her yes', 'send_email'),
    after(mail, 'or from Tom?', 'check_inbox'),
    after(early, 'that would be great', 'set_alarm'),
    after(early, "nah, I'll manage"),
    after(said('set an alarm', 'For what time?'), 'quarter to eight', 'set_alarm'),
    after(said("email that I'm running late", 'Who should I send it to?'), 'Daniel', 'send_email'),
  ],
};

export const DOUBLE_REQUESTS: Record<string, readonly Request[]> = {
  bank: [
    both("what's my balance, and when is the gas bill due?", 'get_balance', 'get_bill_due_date'),
    both('freeze my account and report that charge as fraud', 'freeze_account', 'report_fraud'),
    both('pay the rent, then move 100 to savings', 'pay_bill', 'transfer_money'),
    both('I need new checks. Also give me the routing number', 'order_checks', 'get_routing_number'),
    both('show my latest transactions and reset my pin', 'list_transactions', 'change_pin'),
    both('tell me my savings rate and how much I spent on travel', 'get_interest_rate', 'get_spending'),
    both('pay the water bill and the phone bill', 'pay_bill', 'pay_bill'),
    both('why is my account locked and how much money is in it', 'explain_account_block', 'get_balance'),
  ],
  home: [
    both('turn off the lights and mute the speaker', 'turn_lights_off', 'mute'),
    both('make me an espresso, then start the vacuum', 'make_coffee', 'start_vacuum'),
    both('dim the lights and turn the music down', 'dim_lights', 'volume_down'),
    both('switch on the fan plug and make the lights blue', 'turn_plug_on', 'set_light_color'),
    both('louder please, and brighter lights too', 'volume_up', 'brighten_lights'),
    both('Lights on in the kitchen. And brew some coffee.', 'turn_lights_on', 'make_coffee'),
    both('turn on the lights in the hall and in the garage', 'turn_lights_on', 'turn_lights_on'),
    both('hoover the lounge and cut the power to the heater socket', 'start_vacuum', 'turn_plug_off'),
  ],
  organiser: [
    both('set an alarm for 7 and add butter to my shopping list', 'set_alarm', 'add_to_list'),
    both("check my email and tell me what's on today", 'check_inbox', 'find_events'),
    both("cancel tomorrow's meeting and email Jo that I'm ill", 'remove_event', 'send_email'),
    both('read my to-do list, then show my alarms', 'show_list', 'list_alarms'),
    both('put yoga in the calendar for Sunday and delete my 6 am alarm', 'add_event', 'remove_alarm'),
    both('Save kim@example.com as a contact. Also take rice off the grocery list.', 'add_contact', 'remove_from_list'),
    both('add apples and pears to the shopping list', 'add_to_list', 'add_to_list'),
    both('any mail from Sam? and wake me at 8', 'check_inbox', 'set_alarm'),
  ],
};

const greeting = said('hi, are you there?', 'Yes, I am here. How can I help?');

/** Five exchanges to come before a request that has nothing to do with them. */
export const LONG_HISTORY: Record<string, readonly Exchange[]> = {
  bank: [moved, balance, greeting, due, spent],
  home: [lit, louder, greeting, red, cleaning],
  organiser: [alarm, milk, greeting, mail, monday],
};
