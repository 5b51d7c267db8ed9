import type { JSX } from 'preact';
import { UNMAPPED } from '../../../essence/hydration/frames.ts';
import { showUnresolved } from '../../../essence/hydration/unresolved.ts';
import type { Exception, Frame, IssueFacts } from '../../../essence/model/facts.ts';
import { faultFrame, underlying } from '../../../essence/model/stack.ts';
import { excerpt, showFrame } from '../../../essence/render/frames.ts';
import type { Screen } from '../../../essence/trust/screen.ts';
import { highlight } from '../parts/highlight.tsx';
import { Message, Omitted, Text, TrustLabel, watched } from '../parts/labels.tsx';
import { runsOf } from '../parts/runs.ts';
import { showLocals } from './details.tsx';

const RADIUS = 5;
const LINE_LENGTH = 400;
const MOST_STACKS = 25;
/** Of one stack, the app's own first. */
const MOST_FRAMES = 200;
/** Of a longer chain, the middle folds away. */
const OPEN_STACKS = 4;
const LINKS = {
  cause: 'Caused by',
  member: 'Group member',
  context: 'Rendered in',
  wrapper: 'Wrapped in',
  suppressed: 'Suppressed',
};

/** The reported exception, its causes and members, and then the other threads. */
export function stack({ event }: IssueFacts, screen: Screen, stored: string) {
  const { exceptions, threads } = event;
  if (exceptions.length === 1 && exceptions[0].frames.length + threads.length === 0) return null;
  const [root] = underlying(event);
  const isOpen = (exception: Exception): boolean =>
    exceptions.length <= OPEN_STACKS || exception === exceptions[0] || exception === root;
  const kept = exceptions.filter((exception, index) => index < MOST_STACKS || exception === root);
  return (
    <>
      {runsOf(kept, (a, b) => !isOpen(a) && !isOpen(b)).map((run) =>
        folded(
          run.map((exception) => showException(exception, screen, stored)),
          'more exceptions',
        ),
      )}
      <Omitted total={exceptions.length} shown={kept.length} noun="exceptions" stored={stored} />
      {threads.slice(0, MOST_STACKS).map(({ name, frames }) => (
        <details class="fold">
          <summary>
            Thread <Text {...screen.text(name)} />
          </summary>
          {showFrames(frames, screen, stored)}
        </details>
      ))}
      <Omitted total={threads.length} shown={MOST_STACKS} noun="threads" stored={stored} />
    </>
  );
}

function folded(run: JSX.Element[], noun: string) {
  if (run.length === 1) return run;
  return (
    <details class="fold">
      <summary>
        {run.length} {noun}
      </summary>
      {run}
    </details>
  );
}

function showException(exception: Exception, screen: Screen, stored: string) {
  const { type, value, frames, link } = exception;
  // The page's heading has the reported exception's message.
  const message = link && value !== null ? screen.text(value) : null;
  return (
    <div class="exception">
      <header>
        {link && <span class="chip">{LINKS[link.as]}</span>}
        <h3>{type === null ? 'Message' : watched(screen, () => screen.name('type', type))}</h3>
        {message && <Message {...message} />}
      </header>
      {showFrames(frames, screen, stored)}
    </div>
  );
}

/** Runs of library frames fold away, so that the app's own stand together. */
function showFrames(frames: Frame[], screen: Screen, stored: string) {
  const fault = faultFrame({ frames });
  const isCentral = (frame: Frame): boolean => frame.inApp || frame === fault;
  const picked = new Set([...new Set([...frames.filter(isCentral), ...frames])].slice(0, MOST_FRAMES));
  const kept = frames.filter((frame) => picked.has(frame));
  return (
    <>
      {runsOf(kept, (a, b) => !isCentral(a) && !isCentral(b)).map((run) =>
        folded(
          run.map((frame) => showOneFrame(frame, frame === fault, screen, stored)),
          'library frames',
        ),
      )}
      <Omitted total={frames.length} shown={kept.length} noun="frames" stored={stored} />
    </>
  );
}

function showOneFrame(frame: Frame, open: boolean, screen: Screen, stored: string) {
  const { line, locals, unmapped } = frame;
  const advice = unmapped ? `No source map. ${UNMAPPED[unmapped]}` : showUnresolved(frame, screen, true);
  const { file, function: name, trust, source } = showFrame(frame, screen, RADIUS);
  const lines = excerpt(source, RADIUS, LINE_LENGTH);
  const look = frame.inApp ? 'frame' : 'frame library';
  const place = (
    <>
      <span class="place">
        {name && <b>{name}</b>} {line === null ? file : `${file}:${line}`}
      </span>
      {frame.symbolicated && <span class="chip">symbolicated</span>}
      <TrustLabel trust={trust} />
    </>
  );
  if (lines.length === 0 && !locals && !advice) return <div class={`${look} bare`}>{place}</div>;
  return (
    <details class={look} open={open}>
      <summary>{place}</summary>
      {advice && <p class="advice">{advice}</p>}
      {lines.length > 0 && (
        <pre class="source" tabindex={0}>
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
          {showLocals(locals, screen, stored)}
        </div>
      )}
    </details>
  );
}
