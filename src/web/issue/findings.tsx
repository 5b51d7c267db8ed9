// What the relay has worked out from all of an issue's events, a line for each.
import type { ComponentChildren } from 'preact';
import type { Answer } from '../../../api/index.ts';
import type { IssueDetail } from '../../../api/issues.ts';
import type { Verdict } from '../../../essence/model/fix.ts';
import { NOISE_REASONS, type NoiseRule } from '../../../essence/model/noise.ts';
import { counted } from '../../../essence/render/fix.ts';
import { shortRelease } from '../../../essence/render/related.ts';
import type { Screened } from '../../../essence/trust/safe.ts';
import { count, IssueLink, Shown, share, Text, VerdictLabel } from '../parts/labels.tsx';

type Detail = Screened<IssueDetail>;

interface FindingsProps {
  detail: Detail;
  setApartBy: Screened<Answer<'issue_breakdown'>>['setApartBy'];
  /** The short ids of the issues that this one causes. */
  echoes: string[];
  noise: NoiseRule | null;
  newInLatest: boolean;
}

const VERDICTS: Record<Verdict, string> = {
  undeployed: 'That release is not running yet.',
  watching: 'There has not been enough traffic to tell.',
  holding: 'It would have happened again by now.',
  failed: 'It happened in a release that has the fix.',
};

export function Findings({ detail, setApartBy, echoes, noise, newInLatest }: FindingsProps) {
  const { firstRelease, causedBy } = detail;
  const lines: Record<string, ComponentChildren[]> = {
    Fix: fixLines(detail),
    'Set apart by': setApartBy.map(({ key, value, share: part, baseline }) => (
      <>
        <b>
          <Shown text={key} /> = <Shown text={value} />
        </b>
        : {share(part)} of those hit, {share(baseline)} of all traffic
      </>
    )),
    'Began in': firstRelease ? [[shortRelease(firstRelease), newInLatest && ', the latest release']] : [],
    'Caused by': causedBy.map(({ shortId, share: part }) => (
      <>
        <IssueLink shortId={shortId} />, a server that it called, failed first in {share(part)} of its events
      </>
    )),
    Echoes: echoes.map((shortId) => (
      <>
        <IssueLink shortId={shortId} /> fails in a caller when this does
      </>
    )),
    'Likely noise': noise ? [NOISE_REASONS[noise]] : [],
  };
  const found = Object.entries(lines).filter(([, entries]) => entries.length > 0);
  if (found.length === 0) return null;
  return (
    <dl class="card findings">
      {found.map(([name, entries]) => (
        <>
          <dt>{name}</dt>
          {entries.map((entry) => (
            <dd>{entry}</dd>
          ))}
        </>
      ))}
    </dl>
  );
}

function fixLines({ fix, fixEvidence }: Detail): ComponentChildren[] {
  if (!fix) return [];
  const { release, verdict } = fix;
  const { traffic, lateEvents = 0, lateSources = [] } = fixEvidence ?? {};
  const where = release === 'next' ? 'the next release' : release && shortRelease(release);
  const measured = traffic && verdict !== 'undeployed';
  const judged = (
    <>
      <VerdictLabel verdict={verdict} /> {where && `Fixed in ${where}. `}
      {VERDICTS[verdict]}
      {measured &&
        ` 0 events in ${counted(traffic.served, traffic.unit)}, ${count(traffic.expected)} expected.`}
    </>
  );
  const sources = lateSources.map(({ events, release, environment }, index) => [
    index === 0 ? ': ' : ', ',
    count(events),
    release && [' from ', <Text {...release} />],
    ' in ',
    <Text {...environment} />,
  ]);
  return lateEvents === 0
    ? [judged]
    : [judged, [`${counted(lateEvents, 'event')} since did not reopen it`, sources]];
}
