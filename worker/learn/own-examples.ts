/** The library's own examples, which are model-written. They are few and short, since every device has to read them. */

/** Small talk, questions about the world, and requests that an app is unlikely to have a tool for. */
export const NEED_NO_TOOL: readonly string[] = [
  'hello there',
  'thanks, that helped',
  'bye for now',
  'how are you today',
  'who built you',
  'what can you do?',
  'do you have a favourite food',
  'tell me a joke',
  'how tall is mount everest',
  'who wrote moby dick',
  'why do cats purr',
  'how do i get a stain out of a shirt',
  'who won the game last night',
  'what does ephemeral mean',
  'find me a good plumber',
  'i am so tired',
  'are you a person?',
  'is coffee bad for my heart',
  'how are tech stocks doing',
  'give me tips for a job interview',
  'when did the roman empire fall',
  'what should i call you',
  'write a short poem',
  'which laptop is the best',
];

/** Messages that mean nothing without what was said before them. */
export const FOLLOW_UPS: readonly string[] = [
  'yes please',
  'sure, go ahead',
  'make it 4 instead',
  'do that again',
  'and the other one too',
  'what about friday?',
  'no, i meant the second',
  'same for maria',
  'at 9:30',
  'the blue one',
  'a bit more',
  'undo that',
  'which of them is better?',
];
