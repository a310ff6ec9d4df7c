import { appendFileSync, existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname } from 'node:path';
import type { Answer as CallsAnswer } from './score.js';

/** Answers, kept on disk as they come, a line each, so that a stopped run goes on where it was. */
export class Results<Answer extends object = CallsAnswer> {
  readonly #path: string;
  readonly #answers = new Map<string, Answer>();

  constructor(path: string) {
    this.#path = path;
    mkdirSync(dirname(path), { recursive: true });
    const lines = existsSync(path) ? readFileSync(path, 'utf8').split('\n').filter(Boolean) : [];
    for (const line of lines) {
      const { configuration, id, ...answer } = JSON.parse(line);
      this.#answers.set(`${configuration} ${id}`, answer);
    }
  }

  get(configuration: string, id: string): Answer | undefined {
    return this.#answers.get(`${configuration} ${id}`);
  }

  set(configuration: string, id: string, answer: Answer): void {
    this.#answers.set(`${configuration} ${id}`, answer);
    appendFileSync(this.#path, `${JSON.stringify({ configuration, id, ...answer })}\n`);
  }
}
