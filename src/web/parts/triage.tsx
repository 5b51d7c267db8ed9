// The controls that change a status. Each says which status it showed, so that it cannot undo a colleague's decision.
import type { SettableStatus } from '../../../api/fixes.ts';
import type { Status } from '../../../essence/model/terms.ts';
import { Form, useTyped } from './forms.tsx';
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

/** With `full` it has words on its buttons, and fields for the fix. */
export function Triage({ issue: { shortId, status }, full }: { issue: Shown; full?: boolean }) {
  if (!useViewer().may('triage')) return null;
  const button = (next: SettableStatus) => <StatusButton status={next} of={shortId} full={full} />;
  return (
    <Form action={`/issues/${shortId}/status`} class="triage">
      <input type="hidden" name="seen" value={status} />
      {isClosed(status)
        ? button('ONGOING')
        : [
            full && <FixFields />,
            button('RESOLVED'),
            !full && <InNextRelease of={shortId} />,
            button('IGNORED'),
            full && <UntilEscalating />,
          ]}
    </Form>
  );
}

function FixFields() {
  return (
    <>
      <input
        name="pr"
        value={useTyped('pr')}
        maxLength={200}
        placeholder="Pull request"
        aria-label="Pull request"
      />
      <input
        name="release"
        value={useTyped('release')}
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

function UntilEscalating() {
  return (
    <button
      type="submit"
      name="untilEscalating"
      value="true"
      class="button"
      title="It reopens if its events rise sharply"
    >
      Ignore until it escalates
    </button>
  );
}

function InNextRelease({ of }: { of: string }) {
  return (
    <button
      type="submit"
      name="release"
      value="next"
      class="button quiet square"
      title="Resolve in the next release"
      aria-label={`Resolve in the next release: ${of}`}
    >
      <Icon name="next" />
    </button>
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
  const { may, receipt } = useViewer();
  if (!may('triage')) return null;
  const value = `${shortId} ${status}`;
  return (
    <>
      <input
        type="checkbox"
        form="chosen"
        name="chosen"
        value={value}
        checked={[receipt.unsaved?.typed.chosen].flat().includes(value)}
        aria-label={`Select ${shortId}`}
      />
      <a class="skip button" href="#chosen">
        Skip to the actions for the selected
      </a>
    </>
  );
}

/** Acts on the ticked rows. The stylesheet shows it once there is one. */
export function TriageSeveral() {
  const { to, may } = useViewer();
  if (!may('triage')) return null;
  return (
    <Form id="chosen" action="/triage" class="notice toast triage">
      <FixFields />
      {(['RESOLVED', 'IGNORED', 'ONGOING'] as const).map((status) => (
        <StatusButton status={status} of="selected" full />
      ))}
      <UntilEscalating />
      <button type="submit" class="button" formaction={to('/merge')}>
        Merge into the oldest
      </button>
    </Form>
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
