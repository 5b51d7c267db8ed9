import type { ComponentChildren } from 'preact';
import { Icon } from './icons.tsx';

/** Radio buttons and a sibling selector, so that it needs no script and the arrow keys work. */
export function Tabs({ name, tabs }: { name: string; tabs: [label: string, panel: ComponentChildren][] }) {
  return (
    <div class="tabs">
      {tabs.map(([label, panel], index) => (
        <>
          <input type="radio" name={name} id={`${name}-${index}`} checked={index === 0} />
          <label for={`${name}-${index}`}>{label}</label>
          <div class="panel">{panel}</div>
        </>
      ))}
    </div>
  );
}

/** Text to take away. The script shows the button, which copies `exact` where the text is laid out for reading. */
export function Copyable({
  caption,
  exact,
  children,
}: {
  caption: string;
  exact?: string;
  children: ComponentChildren;
}) {
  return (
    <figure class="copyable">
      <figcaption>
        <span>{caption}</span>
        <button type="button" class="button quiet" data-copy={exact ?? ''}>
          <Icon name="copy" />
          <span aria-live="polite">Copy</span>
        </button>
      </figcaption>
      <pre>{children}</pre>
    </figure>
  );
}
