// The controls that change a status. Each says which status it showed, so that it cannot undo a colleague's decision.
import type { SettableStatus } from '../../../api/fixes.ts';
import type { Status } from '../../../essence/model/terms.ts';
import { Icon, type IconName } from './icons.tsx';
import { useViewer } from './layout.tsx';

const ACTIONS: Record<SettableStatus, [verb: string, icon: IconName]> = {
  RESOLVED: ['Resolve', 'check'],
  IGNORED: ['Ignore', 'mute'],
  ONGOING: ['Reopen', 'undo'],
};

export const isClosed = (status: Status): boolean => status === 'RESOLVED' || status === 'IGNORED';

interface Shown {
  shortId: string;
  status: Status;
}

interface TriageProps {
  issue: Shown;
  /** The page to come back to. */
  back: string;
  /** With words on its buttons, and fields for the fix. */
  full?: boolean;
}

export function Triage({ issue: { shortId, status }, back, full }: TriageProps) {
  const { to, may } = useViewer();
  if (!may('triage')) return null;
  const closed = isClosed(status);
  return (
    <form class="triage" method="post" action={to(`/issues/${shortId}/status`)} autocomplete="off">
      <input type="hidden" name="back" value={back} />
      <input type="hidden" name="seen" value={status} />
      {full && !closed && <FixFields />}
      {(closed ? (['ONGOING'] as const) : (['RESOLVED', 'IGNORED'] as const)).map((next) => (
        <StatusButton status={next} of={shortId} full={full} />
      ))}
    </form>
  );
}

function FixFields() {
  return (
    <>
      <input name="pr" maxLength={200} placeholder="Pull request" aria-label="Pull request" />
      <input
        name="release"
        maxLength={200}
        list="next-release"
        placeholder="In release, or next"
        aria-label="Fixed in release"
        title="The version that holds the fix, or next. Events from older releases then do not reopen the issue."
      />
      <datalist id="next-release">
        <option value="next">The next release</option>
      </datalist>
    </>
  );
}

function StatusButton({ status, of, full }: { status: SettableStatus; of: string; full?: boolean }) {
  const [verb, icon] = ACTIONS[status];
  const look = !full ? 'quiet square' : status === 'RESOLVED' ? 'primary' : '';
  return (
    <button
      type="submit"
      name="status"
      value={status}
      class={`button ${look}`}
      title={verb}
      aria-label={`${verb} ${of}`}
    >
      <Icon name={icon} />
      {full && verb}
    </button>
  );
}

export function Tick({ issue: { shortId, status } }: { issue: Shown }) {
  if (!useViewer().may('triage')) return null;
  return (
    <input
      type="checkbox"
      form="chosen"
      name="chosen"
      value={`${shortId} ${status}`}
      aria-label={`Select ${shortId}`}
    />
  );
}

/** Acts on the ticked rows. The stylesheet shows it once there is one. */
export function TriageSeveral({ back }: { back: string }) {
  const { to, may } = useViewer();
  if (!may('triage')) return null;
  return (
    <form id="chosen" class="notice toast triage" method="post" action={to('/triage')} autocomplete="off">
      <input type="hidden" name="back" value={back} />
      <FixFields />
      {(['RESOLVED', 'IGNORED', 'ONGOING'] as const).map((status) => (
        <StatusButton status={status} of="selected" full />
      ))}
      <button type="submit" class="button" formaction={to('/merge')} title="This cannot be undone">
        Merge into the oldest
      </button>
    </form>
  );
}

/** Why a change was not made. */
export function Conflict({ issue: { shortId, status }, floating }: { issue: Shown; floating?: boolean }) {
  const { to } = useViewer();
  return (
    <div class={floating ? 'notice danger toast' : 'notice danger'} role="alert">
      <p>
        <b>Nothing was changed.</b> Since your page was loaded,{' '}
        <a href={to(`/issues/${shortId}`)}>{shortId}</a> has become {status.toLowerCase()}.
      </p>
    </div>
  );
}
