/** Strokes on a grid of 16. */
const PATHS = {
  check: 'M3 8.5l3.2 3.2L13 4.8',
  next: 'M1.5 7l2.6 2.6L9.6 3.5M8.5 12h6M12.2 9.7l2.3 2.3-2.3 2.3',
  mute: 'M8 2.2a5.8 5.8 0 100 11.6A5.8 5.8 0 008 2.2zM4 4l8 8',
  undo: 'M5.5 3L2.5 6l3 3M2.8 6h6.7a3.5 3.5 0 010 7H6',
  search: 'M7 2.5a4.5 4.5 0 100 9 4.5 4.5 0 000-9zM10.4 10.4l3.1 3.1',
  copy: 'M6 6h7.5v7.5H6zM10 3.5v-1H2.5V10h1',
  shield: 'M8 1.8l5.2 1.9v4c0 3.2-2.2 5.4-5.2 6.5-3-1.1-5.2-3.3-5.2-6.5v-4zM8 5.2v3M8 10.6v.1',
  leave: 'M6.5 2.5H3v11h3.5M10.5 5l3 3-3 3M13.2 8H6.5',
  send: 'M14 2L2 6.8l4.8 2.4L9.2 14zM14 2L6.8 9.2',
};

export type IconName = keyof typeof PATHS;

export function Icon({ name }: { name: IconName }) {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={PATHS[name]} />
    </svg>
  );
}
