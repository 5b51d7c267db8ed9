import type { ComponentChildren } from 'preact';
import { MINUTE } from '../../time.ts';
import { LIFETIMES } from '../sealed-tokens.ts';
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
  id,
  caption,
  exact,
  children,
}: {
  id?: string;
  caption: string;
  exact?: string;
  children: ComponentChildren;
}) {
  return (
    <figure id={id} class="copyable">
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

/** Around a token or link that was just made. */
export function Made({ children }: { children: ComponentChildren }) {
  return (
    <div class="made" tabindex={-1} autofocus>
      {children}
      <small>
        Copy it now. Only this page shows it, and for no more than {LIFETIMES.form / MINUTE} minutes.
      </small>
    </div>
  );
}
