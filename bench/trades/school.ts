// The lesson book of a music school, written from the manual alone. The library is tuned on it.

import { type ChatOptions, tool } from 'toolmask';
import { day, field, fields, pick, quote, time } from 'toolmask/fields';
import { z } from 'zod';

type Teacher = { id: string; name: string; instrument: string };
type Student = Teacher & { grade: number; teacherId: string };
type Slot = { day: string; time: string; minutes: number; room: number };
type Lesson = { id: string; studentId: string; teacherId: string; attendance: string; paid: boolean } & Slot;
type Page = {
  data: { teachers: Teacher[]; students: Student[]; lessons: Lesson[] };
  selected: () => string | undefined;
};
type Edit = { description: string; examples: string[]; changes?: Parameters<typeof fields>[0]; sets?: Partial<Lesson> };

const INSTRUMENTS = ['piano', 'guitar', 'violin', 'drums', 'flute', 'voice'];
const NEW_LESSON = { minutes: 30, room: 1, attendance: 'scheduled', paid: false };

const weekday = (day: string) => new Date(day).toLocaleDateString('en', { weekday: 'long', timeZone: 'UTC' });
/** A whole number that the user wrote, and that lies in a range. */
const number = (description: string, min: number, max: number, optional = true) =>
  field({
    description,
    optional,
    find: ({ text }) =>
      [...text.matchAll(/\d+/g)]
        .map(({ 0: digits, index }) => ({ start: index, end: index + digits.length, value: Number(digits) }))
        .filter(({ value }) => value >= min && value <= max),
  });

export function school({ data, selected }: Page): ChatOptions {
  const { teachers, students, lessons } = data;
  const chosen = <T extends { id: string }>(items: T[]) => items.find(({ id }) => id === selected());
  const nameOf = (id: string) => [...students, ...teachers].find((person) => person.id === id)?.name;
  const title = (l: Lesson) => `${nameOf(l.studentId)} ${weekday(l.day)}`;
  const state = (l: Lesson) => `room ${l.room}, ${l.minutes} min, ${l.attendance}, ${l.paid ? 'paid' : 'unpaid'}`;
  const line = (l: Lesson) => `${title(l)} ${l.day} ${l.time} with ${nameOf(l.teacherId)}, ${state(l)}`;
  const lesson = pick(() => lessons, { label: title, default: () => chosen(lessons) });
  const student = pick(() => students, { label: ({ name }) => name, default: () => chosen(students) });
  const teacher = pick(() => teachers, { label: ({ name }) => name, optional: true });
  const between: [string, string] = ['09:00', '20:00'];
  const details = { teacher, room: number('The room number.', 1, 4), minutes: number('The length.', 10, 180) };
  const change = (lesson: Lesson, { teacher, ...values }: { teacher?: Teacher } & Partial<Lesson>) =>
    Object.assign(lesson, values, teacher && { teacherId: teacher.id });
  const edit = ({ changes, sets, ...about }: Edit) => {
    const execute = ({ lesson, ...values }: { lesson: Lesson }) => change(lesson, { ...values, ...sets });
    return tool({ ...about, input: fields({ lesson, ...changes }), execute, reply: line });
  };
  const tools = {
    look_up: tool({
      description: 'Answers a question about the lessons, students or teachers.',
      examples: ["what's on today?", "who hasn't paid?", "when is Tom's lesson?", 'who teaches Mia?', 'list room 2'],
      input: z.object({ table: z.enum(['lessons', 'students', 'teachers']) }),
      execute: ({ table }) => (table === 'lessons' ? lessons.map(line) : data[table]),
    }),
    book_lesson: tool({
      description: 'Books a new lesson for a student.',
      examples: ['book Tom for Friday at 4', 'new lesson', 'Mia wants an extra lesson on Monday', 'put her in at 5 pm'],
      input: fields({ student, day: day(), time: time({ between }), ...details }),
      execute: ({ student: { id: studentId, teacherId }, day, time, ...rest }) =>
        lessons.push(change({ id: crypto.randomUUID(), studentId, teacherId, day, time, ...NEW_LESSON }, rest)),
      reply: (count) => `Booked ${line(lessons[count - 1])}`,
    }),
    change_lesson: edit({
      description: 'Moves a lesson to another day or time, or changes its room, length or teacher.',
      examples: ['move Tom to Friday', 'push it to 5', 'Mia is in room 2 now', 'make it 45 minutes', 'Ruth covers Sam'],
      changes: { day: day({ optional: true }), time: time({ between, optional: true }), ...details },
    }),
    mark_attended: edit({
      description: 'Records that a student came to a lesson.',
      examples: ['Tom came', 'Mia turned up', 'mark it attended', 'Sam attended his lesson', 'she was here', 'present'],
      sets: { attendance: 'attended' },
    }),
    mark_missed: edit({
      description: 'Records that a student missed a lesson.',
      examples: ["Tom didn't come", 'Mia never showed up', 'mark it missed', 'Sam missed his lesson', 'she was absent'],
      sets: { attendance: 'missed' },
    }),
    set_paid: edit({
      description: 'Marks a lesson as paid or unpaid.',
      examples: ['Tom has paid', 'mark it paid', "Mia hasn't paid after all", 'he settled up', 'set this to unpaid'],
      changes: { paid: z.boolean() },
    }),
    enrol_student: tool({
      description: 'Enrols a new student.',
      examples: ['enrol Tom for guitar', 'new student', 'add Mia, violin, grade 2', 'sign Sam up', 'Jo joins us'],
      input: fields({ name: quote(), instrument: pick(INSTRUMENTS), grade: number('The grade.', 0, 8), teacher }),
      execute({ name, instrument, grade = 0, teacher = teachers.find((one) => one.instrument === instrument) }) {
        students.push({ id: crypto.randomUUID(), name, instrument, grade, teacherId: teacher?.id ?? '' });
      },
      reply: (_, { name, instrument }) => `Enrolled ${name} for ${instrument}.`,
    }),
    set_grade: tool({
      description: "Changes a student's grade.",
      examples: ['Tom passed grade 4', 'put Mia up to grade 2', 'change her grade', 'Sam is grade 6 now'],
      input: fields({ student, grade: number('The new grade.', 0, 8, false) }),
      execute: ({ student, grade }) => Object.assign(student, { grade }),
      reply: ({ name, grade }) => `${name} is now grade ${grade}.`,
    }),
    cancel_lesson: tool({
      description: 'Cancels a lesson.',
      examples: ["cancel Tom's lesson", 'delete this one', "Mia can't make Friday, take it out", 'call it off'],
      input: fields({ lesson }),
      needsApproval: true,
      execute: ({ lesson }) => lessons.splice(lessons.indexOf(lesson), 1),
      reply: (_, { lesson }) => `Cancelled ${title(lesson)}.`,
    }),
  };
  return { system: 'You keep the lesson book of a music school.', tools, noToolExamples: ['how do I tune a violin?'] };
}
