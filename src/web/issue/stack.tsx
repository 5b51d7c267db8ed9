import { UNMAPPED } from '../../../essence/hydration/frames.ts';
import {
  type Exception,
  type Frame,
  faultFrame,
  type IssueFacts,
  type Screen,
} from '../../../essence/index.ts';
import { excerpt, showFrame } from '../../../essence/render/frames.ts';
import { highlight } from '../parts/highlight.tsx';
import { Omitted, Text, TrustLabel, watched } from '../parts/labels.tsx';
import { fields } from './details.tsx';

const RADIUS = 5;
const LINE_LENGTH = 400;
const MOST_STACKS = 12;
const MOST_FRAMES = 60;
const LINKS = { cause: 'Caused by', member: 'Group member', context: 'Rendered in' };

/** The reported exception, its causes and members, and then the other threads. */
export function stack({ event: { exceptions, threads } }: IssueFacts, screen: Screen) {
  if (exceptions.length === 1 && exceptions[0].frames.length + threads.length === 0) return null;
  return (
    <>
      {exceptions.slice(0, MOST_STACKS).map((exception) => showException(exception, screen))}
      <Omitted total={exceptions.length} shown={MOST_STACKS} noun="exceptions" />
      {threads.slice(0, MOST_STACKS).map(({ name, frames }) => (
        <details class="fold">
          <summary>
            Thread <Text {...screen.text(name)} />
          </summary>
          {showFrames(frames, screen)}
        </details>
      ))}
      <Omitted total={threads.length} shown={MOST_STACKS} noun="threads" />
    </>
  );
}

function showException({ type, value, frames, link }: Exception, screen: Screen) {
  const message = value === null ? null : screen.text(value);
  return (
    <div class="exception">
      <h3>
        {link && <span class="chip">{LINKS[link.as]}</span>}
        <b>{type === null ? 'Message' : watched(screen, () => screen.name('type', type))}</b>
        {/* The page's heading has the reported exception's message. */}
        {link && message && (
          <span class="summary">
            <TrustLabel trust={message.trust} /> <Text {...message} />
          </span>
        )}
      </h3>
      {showFrames(frames, screen)}
    </div>
  );
}

/** Runs of library frames fold away, so that the app's own stand together. */
function showFrames(frames: Frame[], screen: Screen) {
  const fault = faultFrame({ frames });
  const central = (frame?: Frame): boolean => frame?.inApp === true || frame === fault;
  const kept = frames.filter((frame, index) => index < MOST_FRAMES || frame === fault);
  const runs: Frame[][] = [];
  for (const frame of kept) {
    const run = runs.at(-1);
    if (run && !central(frame) && !central(run[0])) run.push(frame);
    else runs.push([frame]);
  }
  return (
    <>
      {runs.map((run) => {
        const shown = run.map((frame) => showOneFrame(frame, frame === fault, screen));
        if (run.length === 1) return shown;
        return (
          <details class="fold">
            <summary>{run.length} library frames</summary>
            {shown}
          </details>
        );
      })}
      <Omitted total={frames.length} shown={kept.length} noun="frames" />
    </>
  );
}

function showOneFrame(frame: Frame, open: boolean, screen: Screen) {
  const { line, locals, unmapped } = frame;
  const { file, function: name, trust, source } = showFrame(frame, screen, RADIUS);
  const lines = excerpt(source, RADIUS, LINE_LENGTH);
  const look = frame.inApp ? 'frame' : 'frame library';
  const place = (
    <>
      <span class="place">
        {name && <b>{name}</b>} {line === null ? file : `${file}:${line}`}
      </span>
      {frame.symbolicated && <span class="chip">source map</span>}
      <TrustLabel trust={trust} />
    </>
  );
  if (lines.length === 0 && !locals && !unmapped) return <div class={`${look} bare`}>{place}</div>;
  return (
    <details class={look} open={open}>
      <summary>{place}</summary>
      {unmapped && <p class="advice">No source map. {UNMAPPED[unmapped]}</p>}
      {lines.length > 0 && (
        <pre class="source">
          {lines.map(({ offset, text }) => (
            <span
              class={offset === 0 ? 'line failing' : 'line'}
              data-line={line === null ? '' : line + offset}
            >
              {trust === 'quarantined' ? (
                <Text value={text} trust={offset === 0 ? trust : 'untrusted'} />
              ) : (
                highlight(text)
              )}
              {'\n'}
            </span>
          ))}
        </pre>
      )}
      {locals && (
        <div class="locals">
          <h4>
            Locals <TrustLabel trust="untrusted" />
          </h4>
          {fields(locals, screen)}
        </div>
      )}
    </details>
  );
}
