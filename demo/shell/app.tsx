import { signal } from '@preact/signals';
import type { JSX } from 'preact';
import { useEffect } from 'preact/hooks';
import { AssistantPage } from '../assistant/assistant-page.js';
import { ModelStatus } from '../models/model-status.js';
import { ModelsPage } from '../models/models-page.js';
import { PlaygroundPage } from '../playground/playground-page.js';
import { Notices } from './notices.js';

// Routes live in the fragment, so that a static host needs no rewrite rules.
const PAGES = [
  { hash: '#assistant', title: 'Assistant', Page: AssistantPage },
  { hash: '#playground', title: 'Playground', Page: PlaygroundPage },
  { hash: '#models', title: 'Models', Page: ModelsPage },
];

const hash = signal(location.hash);
addEventListener('hashchange', () => {
  hash.value = location.hash;
  document.querySelector('main')?.focus();
});

export function App(): JSX.Element {
  const current = PAGES.find((page) => page.hash === hash.value) ?? PAGES[0];

  useEffect(() => {
    document.title = `${current.title} · toolmask`;
    document.querySelector('main')?.scrollTo(0, 0);
  }, [current]);

  return (
    <>
      <header class="masthead">
        <div>
          <span class="brand">
            <img src={`${import.meta.env.BASE_URL}icon.svg`} alt="" width={26} height={26} />
            toolmask
          </span>
          <nav aria-label="Pages">
            {PAGES.map((page) => (
              <a key={page.hash} href={page.hash} aria-current={page === current ? 'page' : undefined}>
                {page.title}
              </a>
            ))}
          </nav>
          <ModelStatus />
        </div>
      </header>
      <Notices />
      <main tabIndex={-1}>
        <current.Page />
      </main>
    </>
  );
}
