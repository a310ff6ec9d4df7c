import { basename, dirname } from 'node:path';
import { AxeBuilder } from '@axe-core/playwright';
import { expect, type Locator, type Page } from '@playwright/test';
import type { Stage } from '../support/engine-brake.js';
import type { Server } from '../support/server.js';

const WIDE = { width: 1280, height: 720 };
const NARROW = { width: 320, height: 640 };

async function numbersIn(text: Locator): Promise<number[]> {
  return ((await text.textContent())?.match(/\d+/g) ?? []).map(Number);
}

/** The demo site, driven by role and label as a user would. */
export class DemoPage {
  readonly page: Page;
  readonly server: Server;
  readonly log: Locator;
  readonly tasks: Locator;
  readonly status: Locator;

  constructor(page: Page, server: Server) {
    this.page = page;
    this.server = server;
    this.log = page.getByRole('log');
    this.tasks = page.getByRole('region', { name: 'Tasks' }).getByRole('listitem');
    this.status = page.getByRole('banner');
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole('button', { name, exact: true });
  }

  card(tool: string): Locator {
    return this.log.getByRole('article', { name: `Call to ${tool}` }).last();
  }

  async go(name: 'Assistant' | 'Playground' | 'Models'): Promise<void> {
    const link = this.page.getByRole('navigation').getByRole('link', { name });
    await link.click();
    await expect(link).toHaveAttribute('aria-current', 'page');
  }

  async loadDefault(): Promise<void> {
    await this.button('Download (378 MB) Granite 4.0 350M').click();
    await expect(this.status).toContainText('CPU');
  }

  async loadFile(path: string): Promise<void> {
    await this.go('Models');
    await this.page.getByLabel('File from disk').setInputFiles(path);
    await this.page.getByText(`${basename(path)} is running`).waitFor();
  }

  async lookUp(source: string): Promise<void> {
    await this.page.getByLabel('Hugging Face id or URL').fill(source);
    await this.button('Look up').click();
  }

  /** Serves a file from disk, and gives its URL. */
  serve(path: string): string {
    this.server.mount('/models/', dirname(path));
    return `${this.server.origin}/models/${basename(path)}`;
  }

  async send(text: string, tool?: string): Promise<void> {
    if (tool) await this.page.getByLabel('Tool', { exact: true }).selectOption(tool);
    const field = this.page.getByRole('textbox', { name: 'Message' });
    await field.fill(text);
    await field.press('Enter');
    await expect(this.log).toContainText(text);
  }

  /** Has the reciting model call a tool, says yes to the question that its doubt raises, and waits for the reply. */
  async change(text: string, tool: string): Promise<void> {
    await this.send(text, tool);
    await this.button('Yes').click();
    await this.replied();
  }

  /** Waits until the model has read ahead, and gives the share of the prompt that it had no need to read. */
  async readAhead(): Promise<number> {
    const [total, cached] = await numbersIn(this.page.getByText(/^Ready: /));
    return cached / total;
  }

  /** The same share, for the first prompt of the last run. */
  async reused(): Promise<number> {
    const [cached, total] = await numbersIn(this.log.getByText(/^Reused /));
    return cached / total;
  }

  /** Makes the model seem to stand still, once it has reached a stage. With no stage it goes on. */
  async holdEngine(stage?: Stage): Promise<void> {
    await this.page.evaluate((stage) => window.holdEngine(stage), stage);
  }

  /** Waits for the end of the reply. With `sayingYes`, it agrees to each change that the assistant asks about. */
  async replied({ sayingYes = false } = {}): Promise<void> {
    const [end, yes] = [this.log.locator('.ending'), this.button(/^(Yes|Delete it)$/)];
    for (;;) {
      await (sayingYes ? end.or(yes) : end).waitFor({ state: 'attached' });
      if (await end.count()) return;
      await yes.click();
    }
  }

  async addTask(title: string): Promise<void> {
    await this.page.getByLabel('New task').fill(title);
    await this.page.keyboard.press('Enter');
    await expect(this.tasks.last()).toContainText(title);
  }

  async expectFocusKept(): Promise<void> {
    await expect(this.page.locator('#app :focus')).toHaveCount(1);
  }

  /** An error must be in a visitor's words, and must go when it is dismissed. */
  async expectProblem(text: string): Promise<void> {
    const alert = this.page.getByRole('alert');
    await expect(alert).toContainText(text);
    await expect(alert).not.toContainText(/`|\(\)|CORS|HTTP|contextSize|llama/);
    await this.button('Dismiss').click();
    await expect(alert).toBeHidden();
  }

  async installed(): Promise<void> {
    await expect.poll(() => this.page.evaluate(() => navigator.serviceWorker.controller?.state)).toBe('activated');
  }

  /** Reads a record of the site's database, after writing it if `record` is given. */
  record(key: string, record?: unknown): Promise<unknown> {
    return this.page.evaluate(
      ([key, record]) =>
        new Promise((resolve) => {
          const opening = indexedDB.open('toolmask-demo');
          opening.onsuccess = () => {
            const transaction = opening.result.transaction('records', 'readwrite');
            if (record) transaction.objectStore('records').put(record, key);
            const reading = transaction.objectStore('records').get(key);
            transaction.oncomplete = () => resolve(reading.result);
          };
        }),
      [key, record] as const,
    );
  }

  /** Runs axe on the page as it stands, narrow and dark, then wide and light. Nothing may spill sideways, or be too small to press. */
  async audit(): Promise<void> {
    for (const [viewport, colorScheme] of [
      [NARROW, 'dark'],
      [WIDE, 'light'],
    ] as const) {
      await this.page.setViewportSize(viewport);
      await this.page.emulateMedia({ colorScheme });
      // Legacy mode runs in the page itself, where the default opens a blank page for each run.
      const axe = new AxeBuilder({ page: this.page }).setLegacyMode();
      // The markup is the same in both, so the second run checks only the colours.
      const { violations } = await (viewport === NARROW ? axe : axe.withRules('color-contrast')).analyze();
      expect(violations.map(({ id, nodes }) => `${id}: ${nodes.map((node) => node.html).join(' ')}`)).toEqual([]);
      const spill = await this.page.evaluate(() =>
        [...document.querySelectorAll('html, main, [role=log]')].map((box) => box.scrollWidth - box.clientWidth),
      );
      expect(Math.max(...spill)).toBe(0);
      const small = await this.page
        .locator('button:visible, select:visible')
        .evaluateAll((controls) =>
          controls.filter((control) => control.getBoundingClientRect().height < 40).map((control) => control.outerHTML),
        );
      expect(small).toEqual([]);
    }
  }
}
