import type { JSX } from 'preact';
import type { IssueFacts } from '../../../essence/model/facts.ts';
import type { Trust } from '../../../essence/model/terms.ts';
import type { Screen } from '../../../essence/trust/screen.ts';
import { details, feedback } from './details.tsx';
import { changes, similar } from './related.tsx';
import { stack } from './stack.tsx';
import { breadcrumbs, logs } from './timeline.tsx';
import { waterfall } from './waterfall.tsx';

interface Section {
  id: string;
  title: string;
  /** Left out where each entry has a label of its own. */
  trust?: Trust;
  /** It shows the event's own body, which is all that vouching unmasks. */
  ofEvent?: true;
  /** Null when there is nothing to show. `stored` is the address of the whole event, for what it leaves out. */
  show(facts: IssueFacts, screen: Screen, stored: string): JSX.Element | null;
}

/** What an issue's page says of one event, from top to bottom. */
export const SECTIONS: Section[] = [
  { id: 'stack', title: 'Stack', ofEvent: true, show: stack },
  { id: 'changes', title: 'Suspects', show: changes },
  { id: 'similar', title: 'Similar issues', trust: 'trusted', show: similar },
  { id: 'breadcrumbs', title: 'Breadcrumbs', trust: 'untrusted', ofEvent: true, show: breadcrumbs },
  { id: 'trace', title: 'Trace', trust: 'untrusted', show: waterfall },
  { id: 'logs', title: 'Logs', trust: 'untrusted', show: logs },
  { id: 'feedback', title: 'Feedback', trust: 'untrusted', show: feedback },
  { id: 'details', title: 'Details', trust: 'untrusted', ofEvent: true, show: details },
];
