import type { HistoryEntry } from '../../../api/fixes.ts';
import type { Screened } from '../../../essence/trust/safe.ts';
import { Card } from '../parts/card.tsx';
import { Field, Form } from '../parts/forms.tsx';
import { minute, OutsideLink } from '../parts/labels.tsx';
import { useViewer } from '../parts/layout.tsx';

const ACTIONS: Record<HistoryEntry['action'], string> = {
  RESOLVED: 'Resolved',
  IGNORED: 'Ignored',
  ONGOING: 'Reopened',
  REGRESSED: 'Came back',
  MERGED: 'Merged with',
};

const ACTORS: Record<HistoryEntry['via'], (name: string | null) => string> = {
  token: (name) => `by ${name ?? 'a token with no name'}`,
  commit: (name) => `by commit ${name}`,
  sentry: (name) => `in Sentry${name ? `, by ${name}` : ''}`,
  event: () => 'with a new event',
};

/** Who decided what about the issue, and the form that merges it into another. */
export function Activity({ path, history }: { path: string; history: Screened<HistoryEntry>[] }) {
  const { may } = useViewer();
  return (
    <Card id="activity" title="History">
      {history.length === 0 && <p class="omitted">Nobody has changed its status yet.</p>}
      <ul class="leads activity">
        {history.map(({ at, action, via, by, release, pr, merged }) => (
          <li>
            <time dateTime={at}>{minute(Date.parse(at))}</time>
            <p>
              <b>{ACTIONS[action]}</b> {merged}{' '}
              {release && `in ${release === 'next' ? 'the next release' : release}`} {ACTORS[via](by)}
              {pr && [action === 'REGRESSED' ? ', despite ' : ', ', <OutsideLink url={pr}>{pr}</OutsideLink>]}
            </p>
          </li>
        ))}
      </ul>
      {may('triage') && (
        <Form action={`${path}/merge`} class="form inline merge">
          <Field
            name="into"
            label="The same bug as another issue? Merge it, for good, into"
            placeholder="Its short id"
            required
          />
          <button type="submit" class="button">
            Merge
          </button>
        </Form>
      )}
    </Card>
  );
}
