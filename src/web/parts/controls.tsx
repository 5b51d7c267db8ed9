import type { ComponentChildren } from 'preact';
import type { Status } from '../../../essence/index.ts';
import { Icon, type IconName } from './icons.tsx';
import { useViewer } from './layout.tsx';

const ACTIONS = {
  RESOLVED: ['Resolve', 'check'],
  IGNORED: ['Ignore', 'mute'],
  ONGOING: ['Reopen', 'undo'],
} satisfies Partial<Record<Status, [string, IconName]>>;

interface TriageProps {
  issue: { shortId: string; status: Status };
  /** The page to come back to. */
  back: string;
  /** With words on its buttons, and a field for the pull request. */
  full?: boolean;
}

export function Triage({ issue: { shortId, status }, back, full }: TriageProps) {
  const { to, may } = useViewer();
  if (!may('triage')) return null;
  const closed = status === 'RESOLVED' || status === 'IGNORED';
  return (
    <form class="triage" method="post" action={to(`/issues/${shortId}/status`)}>
      <input type="hidden" name="back" value={back} />
      {full && !closed && (
        <input name="pr" maxLength={200} placeholder="Pull request (optional)" aria-label="Pull request" />
      )}
      {(closed ? (['ONGOING'] as const) : (['RESOLVED', 'IGNORED'] as const)).map((next) => {
        const [verb, icon] = ACTIONS[next];
        const look = !full ? 'quiet square' : next === 'RESOLVED' ? 'primary' : '';
        return (
          <button
            type="submit"
            name="status"
            value={next}
            class={`button ${look}`}
            title={verb}
            aria-label={`${verb} ${shortId}`}
          >
            <Icon name={icon} />
            {full && verb}
          </button>
        );
      })}
    </form>
  );
}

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
