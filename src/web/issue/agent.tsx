import type { JSX } from 'preact';
import type { IssueFacts } from '../../../essence/model/facts.ts';
import type { Format } from '../../../essence/model/terms.ts';
import { TOKEN_CEILING } from '../../../essence/model/terms.ts';
import { estimateTokens } from '../../../essence/render/tokens.ts';
import { readEssence, readFacts } from '../../issues/reading/issue.ts';
import type { Issue } from '../../issues/stored/ids.ts';
import { strictView, type View, viewOf } from '../../issues/view.ts';
import { AGENT } from '../../projects/tokens.ts';
import { percent } from '../parts/bars.tsx';
import { Copyable, Tabs } from '../parts/controls.tsx';
import { count } from '../parts/labels.tsx';
import { type Visit, viewFor } from '../visit.ts';
import { withheld } from './withheld.tsx';

const FORMS: { format: Format; name: string; layOut(essence: string): string }[] = [
  { format: 'text', name: 'text', layOut: (essence) => essence },
  { format: 'json', name: 'JSON', layOut: (essence) => JSON.stringify(JSON.parse(essence), null, 2) },
];

/** Who gets each view. */
const READERS = {
  strict: {
    usually: 'Agents get this view. It has only words that your project or the relay already has.',
    firstTry: 'Agents get this view once the project has a repository, or other machines can send to it.',
  },
  labelled: {
    usually: 'An agent gets this view only if an admin has made its token labelled.',
    firstTry:
      'Agents get this view for now, since the project has no repository and only this machine sends to it.',
  },
};

/** A trust label before its quoted text or as a JSON value, or else any quoted text. */
const TOKEN = /(\b(?:code|untrusted|quarantined)(?= ")|"(?:\\.|[^"\\])*":?)/;
const LABEL = /^"?(trusted|code|untrusted|quarantined)"?$/;

/**
 * The essence in both forms and, unless the visitor's own view is strict, in both views, first in the one that agents
 * get. It is never revealed, since an agent's never is. `elsewhere` says that the page beside it shows another event
 * than the pinned one.
 */
export async function agentPanel(visit: Visit, issue: Issue, pinned: IssueFacts, elsewhere: boolean) {
  const { services } = visit;
  const own = viewFor(visit);
  const strict = strictView(services, own.within);
  const isStrict = async (view: View) => (await view.of(issue.project_id)) === 'strict';
  const agentsAreStrict = await isStrict(viewOf(services, { ...AGENT, within: own.within }));
  const views = (await isStrict(own)) ? [strict] : agentsAreStrict ? [strict, own] : [own, strict];
  const eventTokens = estimateTokens(JSON.stringify(pinned.event));

  const tabs: [string, JSX.Element][] = [];
  for (const view of views) {
    const { event } = view === strict ? await readFacts(services, view, issue) : pinned;
    const screen = await view.screen(issue.project_id);

    for (const { format, name, layOut } of FORMS) {
      const { text: essence, dropped } = await readEssence(services, view, issue, format);
      tabs.push([
        `${view === strict ? 'Strict' : 'Labelled'} ${name}`,
        <>
          <Meters tokens={estimateTokens(essence)} eventTokens={eventTokens} />
          <p class="dropped">
            {READERS[view === strict ? 'strict' : 'labelled'][agentsAreStrict ? 'usually' : 'firstTry']}
          </p>
          <Copyable caption={`issue_essence, format ${format}`} exact={essence}>
            {layOut(essence).split('\n').map(colour)}
          </Copyable>
          {withheld({
            event: pinned.event,
            screen: screen.forEvent(event),
            essence,
            masks: view === strict && !event.vouched,
            legend: screen.legend(event),
          })}
          <Dropped steps={dropped} />
        </>,
      ]);
    }
  }
  return (
    <aside class="agent" aria-labelledby="agent">
      <h2 id="agent">What the agent sees</h2>
      {elsewhere && (
        <p class="advice" role="note">
          This panel shows the pinned event, {pinned.event.id.slice(0, 8)}, which the essence is built from.
          The rest of the page shows another.
        </p>
      )}
      <Tabs name="format" tabs={tabs} />
    </aside>
  );
}

function colour(line: string, number: number, lines: string[]) {
  const parts = line.split(TOKEN).map((text, index) => {
    if (index % 2 === 0 || text.endsWith(':')) return text;
    return <span class={LABEL.exec(text)?.[1] ?? 'quoted'}>{text}</span>;
  });
  return (
    <span class={/^ +>/.test(line) ? 'line failing' : 'line'}>
      {[parts, number < lines.length - 1 && '\n']}
    </span>
  );
}

/** Both bars are on one scale, so that their lengths compare. */
function Meters({ tokens, eventTokens }: { tokens: number; eventTokens: number }) {
  const scale = Math.max(TOKEN_CEILING, eventTokens);
  const ratio = eventTokens / tokens;
  return (
    <div class="meters">
      <p>
        <span>
          <b>{tokens}</b> of {TOKEN_CEILING} tokens
        </span>
        {ratio >= 1.5 && (
          <span class="saving">{ratio.toFixed(ratio < 10 ? 1 : 0)}× smaller than the event</span>
        )}
      </p>
      <span>Essence</span>
      <Meter value={tokens / scale} limit={TOKEN_CEILING / scale} />
      <span>{count(tokens)}</span>
      <span>Stored event</span>
      <Meter value={eventTokens / scale} />
      <span>{count(eventTokens)}</span>
    </div>
  );
}

function Meter({ value, limit }: { value: number; limit?: number }) {
  return (
    <svg class={limit ? 'meter spent' : 'meter'} height="14" aria-hidden="true">
      <rect class="track" y="4" width="100%" height="6" rx="3" />
      <rect y="4" width={percent(value)} height="6" rx="3" />
      {limit && <line x1={percent(limit)} x2={percent(limit)} y2="14" />}
    </svg>
  );
}

function Dropped({ steps }: { steps: string[] }) {
  if (steps.length === 0) return <p class="dropped">It fits with nothing left out.</p>;
  return (
    <div class="dropped">
      <h3>
        To fit, it gave up this detail, the least useful first (the ladder). The agent can ask for the rest.
      </h3>
      <ol>
        {steps.map((step) => (
          <li>{step}</li>
        ))}
      </ol>
    </div>
  );
}
