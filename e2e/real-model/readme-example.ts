import { codeIn } from '../guide/pages.js';

/** The README's example, with its two imports from where `built` says, and this model on this device. */
export function readmeExample(built: (name: string) => string, model: string, device: string): string {
  return codeIn('../README.md', 'toolmask', 'ts')
    .replace(/'toolmask(?:\/(\w+))?'/g, (_, name = 'index') => JSON.stringify(built(name)))
    .replace(/'ibm-granite[^']+'/, `${JSON.stringify(model)}, ${JSON.stringify({ device })}`);
}

/** The lines that it prints today. */
export function readmeOutput(): string[] {
  const tomorrow = new Date();
  tomorrow.setDate(tomorrow.getDate() + 1);
  return ['At what time?', `Booked: Rosa Marić, ${tomorrow.toLocaleDateString('sv')} at 19:00.`];
}
