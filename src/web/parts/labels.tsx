// The small labelled things that every page shows: trust, status, counts and times.
import type { ComponentChildren } from 'preact';
import type { Verdict } from '../../../essence/model/fix.ts';
import type { Status, Trust } from '../../../essence/model/terms.ts';
import type { Safe } from '../../../essence/trust/safe.ts';
import { head, REDACTED } from '../../../essence/trust/safe.ts';
import type { SafeLabel, Screen } from '../../../essence/trust/screen.ts';
import { ago, iso } from '../../time.ts';
import { useViewer } from './layout.tsx';

const TRUST_MEANINGS: Record<Trust, string> = {
  trusted: 'Computed by the relay.',
  code: "From the project's repository or an authenticated upload.",
  untrusted: 'From an event. Anyone with the DSN can write it.',
  quarantined: 'The guard flagged it. Agents never see it.',
};

/** How much of a long text shows before its fold. */
const PREVIEW = { lines: 6, characters: 600 };
const compact = new Intl.NumberFormat('en', { notation: 'compact', maximumFractionDigits: 1 });

export const count = (number: number): string =>
  number < 10_000 ? number.toLocaleString('en') : compact.format(number);

/** `2026-12-25 15:04` */
export const minute = (time: number): string => iso(time).slice(0, 16).replace('T', ' ');

/** `2026-12-25 15:04:05` */
export const second = (time: number): string => iso(time).slice(0, 19).replace('T', ' ');

export const share = new Intl.NumberFormat('en', { style: 'percent', maximumSignificantDigits: 2 }).format;

export function elapsed(ms: number): string {
  const size = Math.abs(ms);
  if (size < 1000) return `${Math.round(ms)} ms`;
  return size < 120_000 ? `${(ms / 1000).toFixed(1)} s` : `${Math.round(ms / 60_000)} min`;
}

export function Ago({ time }: { time: number }) {
  return (
    <time dateTime={iso(time)} title={`${minute(time)} UTC`}>
      {ago(time, Date.now())}
    </time>
  );
}

export function LastUse({ time }: { time: number | null }) {
  return time === null ? <small>No use recorded</small> : <Ago time={time} />;
}

export const lastUse = (time: number | null): string =>
  time === null ? 'No use of it is recorded.' : `It was last used ${ago(time, Date.now())}.`;

export function TrustLabel({ trust }: { trust: Trust }) {
  return (
    <span class={`trust ${trust}`} title={TRUST_MEANINGS[trust]}>
      {trust}
    </span>
  );
}

export function StatusLabel({ status }: { status: Status }) {
  return <span class={`status ${status.toLowerCase()}`}>{status.toLowerCase()}</span>;
}

export function VerdictLabel({ verdict }: { verdict: Verdict }) {
  return <span class={`chip verdict-${verdict}`}>fix {verdict}</span>;
}

export function IssueLink({ shortId }: { shortId: string }) {
  return (
    <a class="short-id" href={useViewer().to(`/issues/${shortId}`)}>
      {shortId}
    </a>
  );
}

/** What a search says of itself, without the API's advice on what to pass. */
export function Notice({ text }: { text: string | undefined }) {
  if (!text) return null;
  return (
    <p class="notice" role="note">
      {text.replace('Pass status=ALL for', 'Choose All to see')}
    </p>
  );
}

/** A sender's string from an answer that gives it no label. */
export function Shown({ text }: { text: Safe }) {
  return <Text value={text} trust={text.includes(REDACTED) ? 'quarantined' : 'untrusted'} />;
}

/** Screened text. What was quarantined stands out, whether it is redacted or revealed. */
export function Text({ value: text, trust, flagged }: SafeLabel) {
  const title = flagged ? `Quarantined by the rule ${flagged}` : 'Quarantined';
  if (trust !== 'quarantined') return <>{text}</>;
  if (!text.includes(REDACTED)) return <mark title={title}>{text}</mark>;
  return (
    <>
      {text.split(REDACTED).map((part, index) => [index > 0 && <mark title={title}>{REDACTED}</mark>, part])}
    </>
  );
}

/** Text of any length: its first whole lines, and a fold with all of it. Not for use inside a paragraph. */
export function LongText(label: SafeLabel) {
  const { value } = label;
  const lines = value.split('\n', PREVIEW.lines).join('\n').length;
  if (value.trimEnd().length <= Math.min(lines, PREVIEW.characters)) return <Text {...label} />;
  const lastBreak = value.lastIndexOf('\n', Math.min(lines, PREVIEW.characters));
  return (
    <details class="long">
      <summary>
        <span>
          <Text {...label} value={head(value, lastBreak > 0 ? lastBreak : PREVIEW.characters)} />
        </span>
        <small>All {count(value.length)} characters</small>
      </summary>
      <Text {...label} />
    </details>
  );
}

/** An exception's message, after its label. */
export function Message(label: SafeLabel) {
  return (
    <div class="summary">
      <TrustLabel trust={label.trust} />
      <div>
        <LongText {...label} />
      </div>
    </div>
  );
}

/** Shows a name or some data, which a screen gives without a label. */
export function watched(screen: Screen, show: () => Safe) {
  const before = screen.quarantines;
  const value = show();
  return <Text value={value} trust={screen.quarantines > before ? 'quarantined' : 'untrusted'} />;
}

/** Only for an address that a token holder or the repository gave. One from an event never becomes a link. */
export function OutsideLink({ url, children }: { url: string | null; children: ComponentChildren }) {
  if (!url || !/^https?:\/\/\S+$/i.test(url)) return <>{children}</>;
  return (
    <a href={url} rel="noreferrer">
      {children}
    </a>
  );
}

/** `stored` is the address of a page that has the rest. */
export function Omitted({
  total,
  shown,
  noun,
  stored,
}: {
  total: number;
  shown: number;
  noun: string;
  stored?: string;
}) {
  return total > shown ? (
    <p class="omitted">
      {count(total - shown)} more {noun} {stored ? <a href={stored}>in the stored event</a> : 'not shown'}
    </p>
  ) : null;
}
