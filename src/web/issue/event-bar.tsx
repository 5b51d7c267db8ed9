// Which of the events the page shows, and the ways to the others.
import type { EventFacts } from '../../../essence/model/facts.ts';
import { iso } from '../../time.ts';
import { Form } from '../parts/forms.tsx';
import { second } from '../parts/labels.tsx';
import { useViewer } from '../parts/layout.tsx';
import type { Neighbours } from '../queries.ts';

interface EventBarProps extends Neighbours {
  /** The page. */
  path: string;
  event: EventFacts;
  pinned: boolean;
  /** Whether the visitor reads the event's own words, and so can vouch for them. */
  unmasked: boolean;
}

export function EventBar({ path, event, pinned, unmasked, previous, next }: EventBarProps) {
  const { to, may } = useViewer();
  const step = (name: string, rel: string, id: string | undefined) =>
    id ? (
      <a rel={rel} href={to(`${path}#event`, { event: id })}>
        {name}
      </a>
    ) : (
      <span aria-disabled="true">{name}</span>
    );
  return (
    <div class="event-bar" id="event">
      <p>
        <b>Event {event.id.slice(0, 8)}</b> <time dateTime={iso(event.at)}>{second(event.at)}</time>
      </p>
      <nav class="segments" aria-label="Event">
        {step('Previous', 'prev', previous)}
        {step('Next', 'next', next)}
        <a href={to(`${path}#event`)} aria-current={pinned} title="The event that the essence is built from">
          Pinned event
        </a>
        <a href={to(`${path}#event`, { event: 'latest' })} aria-current={!pinned && !next}>
          Latest
        </a>
      </nav>
      <div class="links">
        <a href={to(`${path}/events`)}>All events and who is hit</a>
        <a href={to(`${path}/events/${event.id}`)}>Stored event</a>
        {event.vouched && <span class="chip trusted">vouched for</span>}
        {may('admin') && unmasked && <Vouch path={path} event={event} />}
      </div>
    </div>
  );
}

function Vouch({ path, event }: Pick<EventBarProps, 'path' | 'event'>) {
  return (
    <Form action={`${path}/${event.vouched ? 'withdraw-vouch' : 'vouch'}`} class="vouch">
      <input type="hidden" name="eventId" value={event.id} />
      {!event.vouched && <small>Have you read it? Strict agents can then see its words too.</small>}
      <button type="submit" class="button quiet">
        {event.vouched ? 'Withdraw vouch' : 'Vouch for this event'}
      </button>
    </Form>
  );
}
