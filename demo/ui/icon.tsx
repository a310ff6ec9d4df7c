import type { JSX } from 'preact';

const PATHS = {
  alert: 'M8 2 1.5 13.5h13zM8 6.5v3M8 11.5v.01',
  check: 'm3 8.5 3.5 3.5L13 4.5',
  cross: 'm4 4 8 8M12 4l-8 8',
  download: 'M8 2v8M4.5 7 8 10.5 11.5 7M3 13.5h10',
  pencil: 'M10.5 3 13 5.5 6 12.5l-3.2.7.7-3.2z',
  plus: 'M8 3v10M3 8h10',
  redo: 'M13 8a5 5 0 1 1-1.6-3.7L13.5 6M13.5 2.5V6H10',
  send: 'M8 13V3M3.5 7.5 8 3l4.5 4.5',
  stop: 'M4 4h8v8H4z',
};

/** Decoration: the text beside an icon, or its button's label, carries the meaning. */
export function Icon({ name }: { name: keyof typeof PATHS }): JSX.Element {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}

export function Spinner(): JSX.Element {
  return <span class="spinner" aria-hidden="true" />;
}
