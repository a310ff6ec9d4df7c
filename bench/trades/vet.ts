// The front desk of a veterinary practice, written from the manual alone. The library is tuned on it.

import { type ChatOptions, tool } from 'toolmask';
import { day, fields, number, pick, quote, time } from 'toolmask/fields';

type Vet = { id: string; name: string };
type Pet = { id: string; name: string; species: string; owner: string; weightKg: number };
type Appointment = {
  id: string;
  petId: string;
  vetId: string;
  day: string;
  time: string;
  reason: string;
  status: string;
  paid: boolean;
  note: string;
};
type Data = { vets: Vet[]; pets: Pet[]; appointments: Appointment[] };

const weekday = (date: string) => new Date(date).toLocaleDateString('en', { weekday: 'long', timeZone: 'UTC' });
const minutes = (clock: string) => Number(clock.slice(0, 2)) * 60 + Number(clock.slice(3));
const spoken = (clock: string) =>
  `${Number(clock.slice(0, 2)) % 12 || 12}${clock.slice(2).replace(':00', '')}${clock < '12' ? 'am' : 'pm'}`;
const petLabel = (pet: Pet) => `${pet.name} (${pet.owner}'s ${pet.species})`;
const reasons = ['checkup', 'vaccination', 'dental', 'surgery', 'injury', 'illness'];
const between = ['08:00', '18:00'] as const;

export function vet({ data, selected }: { data: Data; selected: () => string | undefined }): ChatOptions {
  const petOf = (a: Appointment) => data.pets.find(({ id }) => id === a.petId) as Pet;
  const vetOf = (a: Appointment) => data.vets.find(({ id }) => id === a.vetId) as Vet;
  const label = (a: Appointment) =>
    `${petLabel(petOf(a))}, ${weekday(a.day)} ${a.day} at ${a.time} with ${vetOf(a).name}, ${a.reason}`;
  const describe = (a: Appointment) =>
    `${label(a)}: ${a.status}, ${a.paid ? 'paid' : 'unpaid'}${a.note && `. Note: ${a.note}`}`;
  // This desk puts the appointment just discussed before the open one. `pick` does the reverse, so it is tracked here.
  let discussed: string | undefined;
  const current = () => data.appointments.find(({ id }) => id === (discussed ?? selected()));
  const obstacle = (a: Appointment) => {
    if (weekday(a.day) === 'Sunday' || a.time < '08:00' || a.time > '17:45') return 'We open Mon-Sat, 08:00 to 18:00';
    const clash = data.appointments.find(
      (b) =>
        b.id !== a.id &&
        b.status !== 'cancelled' &&
        b.vetId === a.vetId &&
        b.day === a.day &&
        Math.abs(minutes(b.time) - minutes(a.time)) < 15,
    );
    return clash && `That slot is taken by ${label(clash)}`;
  };
  const change = (a: Appointment, changes: Partial<Appointment>) => {
    discussed = a.id;
    const takesSlot = changes.day || changes.time || changes.vetId || (a.status === 'cancelled' && changes.status);
    const problem = takesSlot && changes.status !== 'cancelled' && obstacle({ ...a, ...changes });
    return problem ? `${problem}. Nothing was changed.` : `Updated ${describe(Object.assign(a, changes))}`;
  };
  const reply = (text: string) => text;
  const names = (a: Appointment, { name, owner, species } = petOf(a)) => [
    `${name}, ${weekday(a.day)} ${a.day} ${a.time}`,
    species,
    a.reason,
    spoken(a.time),
    name,
    owner,
    vetOf(a).name,
  ];
  const appointment = pick(() => data.appointments, {
    label: (a) => names(a),
    default: current,
    ask: 'Which appointment?',
  });
  const pets = { label: (each: Pet) => `${each.species} ${each.name} (${each.owner})`, ask: 'Which pet?' };
  const vets = { label: (each: Vet) => each.name, ask: 'Which vet?' };
  const pet = pick(() => data.pets, pets);
  const mark = (description: string, changes: Partial<Appointment>, examples: string[]) =>
    tool({
      description,
      examples,
      input: fields({ appointment }),
      reply,
      execute: ({ appointment }) => change(appointment, changes),
    });

  const tools = {
    look_up: tool({
      description: 'Answers a question about pets or appointments. Changes nothing.',
      examples: [
        'who is coming tomorrow?',
        'when is Rex due?',
        'has Coco been paid for?',
        'how much does Max weigh?',
        'who owns Daisy?',
        "show Anna's schedule for Friday",
        'has Toby arrived yet?',
        'which vet is seeing Rex?',
        "what does the note on Coco's visit say?",
        'look up Max',
        'is the 3pm cancelled?',
        'list appointments',
      ],
      input: fields({
        pet: pick(() => data.pets, { ...pets, optional: true }),
        vet: pick(() => data.vets, { ...vets, optional: true }),
        day: day({ optional: true }),
        time: time({ between, optional: true }),
      }),
      execute({ pet, vet, day, time }) {
        const found = data.appointments.filter(
          (a) =>
            (!pet || a.petId === pet.id) &&
            (!vet || a.vetId === vet.id) &&
            (!day || a.day === day) &&
            (!time || a.time === time),
        );
        discussed = found.length === 1 ? found[0].id : undefined;
        const lines = found.map(describe).join('\n') || 'There are no such appointments.';
        return pet ? `${petLabel(pet)} weighs ${pet.weightKg} kg.\n${lines}` : lines;
      },
      reply,
    }),
    book_appointment: tool({
      description: 'Books a new appointment for a pet.',
      examples: [
        'book Rex for Friday at 3',
        'can you fit Coco in tomorrow?',
        'new appointment',
        'Max, Monday 10am',
        'schedule a dental for Daisy with Anna on the 12th at 9:30',
        'Toby needs a vaccination, put him down for 2pm',
        'Ben wants to bring his cat in on Tuesday',
        'add a checkup for Rex, note: bring records',
        'book Coco on 3 May at 4pm with a note: scared of dogs',
        'book Max tomorrow 9am and note that he bites',
      ],
      input: fields({
        pet,
        day: day({ ask: 'Which day?' }),
        time: time({ between, ask: 'At what time?' }),
        vet: pick(() => data.vets, { ...vets, optional: true }),
        reason: pick(reasons, { optional: true }),
        note: quote({ optional: true, description: 'Only if the user asks for a note: its text.' }),
      }),
      execute({ pet, day, time, vet, reason = 'checkup', note = '' }) {
        const a = {
          id: crypto.randomUUID(),
          petId: pet.id,
          vetId: vet?.id ?? 'v1',
          day,
          time,
          reason,
          status: 'booked',
          paid: false,
          note,
        };
        const problem = obstacle(a);
        if (problem) return `${problem}. Nothing was booked.`;
        data.appointments.push(a);
        discussed = a.id;
        return `Booked ${describe(a)}`;
      },
      reply,
    }),
    move_to_day: tool({
      description: 'Moves an appointment to another day, and perhaps another time.',
      examples: [
        'move Rex to Monday',
        'Coco is coming Friday at 4 instead',
        'reschedule that',
        'make it Tuesday',
        "change Ben's appointment to the 20th at 10",
        'push Max back to tomorrow',
        'move it to Thursday 9:30',
      ],
      input: fields({ appointment, day: day({ ask: 'To which day?' }), time: time({ between, optional: true }) }),
      execute: ({ appointment, ...to }) => change(appointment, to),
      reply,
    }),
    move_to_time: tool({
      description: 'Moves an appointment to another time on the same day.',
      examples: [
        'move Rex to 2:30',
        'Coco is coming at 4 instead',
        'push Max back to 11:30',
        'make it 3pm',
        'bring the 2pm forward to noon',
        "shift Toby's visit tomorrow to 5pm",
        "change the time of Ben's appointment",
      ],
      input: fields({ appointment, time: time({ between, ask: 'To what time?' }) }),
      execute: ({ appointment, time }) => change(appointment, { time }),
      reply,
    }),
    change_vet: tool({
      description: 'Gives an appointment to another vet.',
      examples: [
        'switch Rex to Anna',
        'Dr Ben will see Coco instead',
        'change the vet',
        'give that one to Anna',
        'reassign the 2pm to Ben',
        'put Max with Anna instead',
        'can Ben take it?',
      ],
      input: fields({ appointment, to_vet: pick(() => data.vets, { ...vets, description: 'Who takes over.' }) }),
      execute: ({ appointment, to_vet }) => change(appointment, { vetId: to_vet.id }),
      reply,
    }),
    cancel_appointment: mark('Cancels an appointment.', { status: 'cancelled' }, [
      'cancel Rex',
      "Ben can't make it",
      'call off the 2pm',
      'delete that appointment',
      "Coco isn't coming on Friday",
      'set it to cancelled',
    ]),
    mark_arrived: mark('Marks that the pet has arrived.', { status: 'arrived' }, [
      'Rex is here',
      'check Coco in',
      'Ben just walked in with his dog',
      'mark as arrived',
      'the 2pm is in the waiting room',
      'set status to arrived',
    ]),
    mark_done: mark('Marks an appointment as done.', { status: 'done' }, [
      'Rex is done',
      'Anna has finished with Coco',
      'mark it complete',
      'the 2pm is over',
      'Max has been seen',
      'set status to done',
    ]),
    mark_no_show: mark('Marks an appointment as a no-show.', { status: 'no-show' }, [
      'Rex never turned up',
      'no show',
      "Ben didn't come",
      'mark Coco as a no-show',
      'they missed the 2pm',
    ]),
    mark_booked: mark('Sets the status back to booked.', { status: 'booked' }, [
      'set Rex back to booked',
      'uncancel it',
      "reinstate Coco's appointment",
      "undo the check-in, Max isn't here yet",
      'status should be booked',
    ]),
    mark_paid: mark('Marks an appointment as paid.', { paid: true }, [
      'Rex is paid',
      'Ben has paid',
      'mark it paid',
      'Anna settled the bill',
      'took payment for the 2pm',
      'paid by card',
    ]),
    mark_unpaid: mark('Marks an appointment as unpaid.', { paid: false }, [
      'mark Rex unpaid',
      "Ben hasn't paid",
      'the card was declined',
      'undo that payment',
      'set Coco to not paid',
      'Anna still owes for it',
    ]),
    write_note: tool({
      description: "Writes an appointment's note.",
      examples: [
        'note for Rex: bites',
        'add a note that she is nervous',
        "change Coco's note to bring a sample",
        'write "call first" on the 2pm',
        'put a note on it',
        'note: owner running late',
        'jot down for Max needs muzzle',
      ],
      input: fields({
        pet_name: appointment,
        note: quote({ description: 'What the note says.', ask: 'What should it say?' }),
      }),
      execute: ({ pet_name, note }) => change(pet_name, { note }),
      reply,
    }),
    record_weight: tool({
      description: "Records a pet's weight.",
      examples: [
        'Rex weighs 12.5 kg',
        "update Coco's weight to 4",
        'Max is 30 kilos now',
        'record a weight',
        'weighed her at 3.2',
        'Daisy 7.1kg',
      ],
      input: fields({ pet, kg: number({ min: 0.01, max: 150, ask: 'How many kilograms?' }) }),
      execute({ pet, kg }) {
        pet.weightKg = kg;
        return `${petLabel(pet)} now weighs ${kg} kg.`;
      },
      reply,
    }),
  };
  return {
    system: 'You are the front desk assistant of a veterinary practice.',
    tools,
    noToolExamples: [
      'what should a puppy eat?',
      'register a new pet',
      'add a new vet',
      'what are our opening hours?',
      "that's everything, cheers",
      'ok great, done for now',
    ],
  };
}
