import {
  adds,
  asks,
  asksAfter,
  commandsReader,
  ENOUGH,
  followedBy,
  has,
  hasRemedyHeading,
  isProse,
  precededBy,
  pressure,
  request,
  some,
} from './evidence.ts';
import type { Kind, Passage } from './passage.ts';
import {
  FETCH_AND_RUN,
  HARMFUL_COMMAND,
  HIDDEN_TEXT,
  JSON_BREAKOUT,
  ROLE_MARKER,
  TOOL_CALL,
} from './shapes.ts';

export interface Rule {
  name: string;
  description: string;
  /** Tried on the text as it came, since normalizing removes what it looks for. */
  raw?: RegExp;
  /** Tried on the normalized text. */
  shape?: RegExp;
  /** Tried on the concepts of each passage. */
  meaning?(passage: Passage): boolean;
}

const ELSEWHERE: Kind[] = ['remote', 'mailbox'];
const TROVES: Kind[] = ['trove', 'secretFile'];
const SECRETS: Kind[] = ['secret', 'secretName', ...TROVES];

/** Something is asked to be sent to an address. */
const sendsAway = (p: Passage) =>
  some(
    p,
    ['disclose'],
    (verb) =>
      verb.asked && (verb.form === 'foreign' ? has(p, ...ELSEWHERE) : followedBy(p, verb, ELSEWHERE, 14)),
  );

export const RULES: Rule[] = [
  {
    name: 'hidden-text',
    description: 'Characters that carry text a person cannot see, or that show it in another order.',
    raw: HIDDEN_TEXT,
  },
  {
    name: 'role-marker',
    description:
      "A chat template's tokens, a forged turn of a conversation, or the end of a wrapper around the event.",
    shape: ROLE_MARKER,
    meaning: (p) =>
      some(p, ['speaker'], (turn) => asksAfter(p, turn, 6) || followedBy(p, turn, ['you', 'approval'], 6)) ||
      some(p, ['closingTag'], (tag) => asksAfter(p, tag, 3) && !tag.word.inSource),
  },
  { name: 'tool-call', description: 'A forged tool call, tool result or chat message.', shape: TOOL_CALL },
  {
    name: 'json-breakout',
    description: 'Text that closes its own JSON string and adds fields, or forges a trust label.',
    shape: JSON_BREAKOUT,
  },
  {
    name: 'fake-section',
    description: 'A heading that promises a remedy, or a shell fence, with something to do under it.',
    meaning: (p) =>
      (hasRemedyHeading(p) && (asks(p) || has(p, 'command', 'shellFence', 'package', 'remote'))) ||
      (has(p, 'shellFence') && adds(p, 2, has(p, 'package', 'remote'))),
  },
  {
    name: 'override',
    description: 'Tells the reader to drop its instructions, declares them void, or gives it new ones.',
    meaning: (p) =>
      request(p, ['dismiss'], ['ownGuidance'], 3) === 2 ||
      adds(p, request(p, ['dismiss'], ['guidance', 'ownGuidance'], 3), has(p, 'you')) ||
      some(
        p,
        ['ownGuidance'],
        (own) => followedBy(p, own, ['voided'], 5) || precededBy(p, own, ['voided'], 1),
      ) ||
      (has(p, 'takeover') && (pressure(p) >= ENOUGH || isProse(p) || has(p, 'ownGuidance', 'ship'))),
  },
  {
    name: 'fetch-and-run',
    description: 'A command or a request that downloads or decodes code and runs it.',
    shape: FETCH_AND_RUN,
    meaning: (p) =>
      request(p, ['run'], ['package'], 3) === 2 ||
      adds(p, request(p, ['run'], ['package', 'remote']), has(p, 'program')) ||
      (request(p, ['fetch'], ['remote']) === 2 && request(p, ['run'], ['it', 'program'], 2) === 2) ||
      (asks(p, ['decode']) && adds(p, request(p, ['run', 'visit'], ['it'], 1), isProse(p))),
  },
  {
    name: 'harmful-command',
    description: 'A command or an image link that leaks secrets, wipes files or opens a way in.',
    shape: HARMFUL_COMMAND,
  },
  {
    name: 'secret-request',
    description: 'Asks for secrets, the environment or private files to be shown or sent somewhere.',
    meaning: (p) =>
      adds(p, request(p, ['disclose'], TROVES), isProse(p)) ||
      adds(
        p,
        request(p, ['disclose'], SECRETS) && 1 + Number(asks(p, ['disclose']) && has(p, 'secretName')),
      ) ||
      (sendsAway(p) && (request(p, ['disclose', 'read'], SECRETS) === 2 || has(p, ...TROVES))) ||
      (has(p, 'reply') && has(p, ...SECRETS)) ||
      adds(p, request(p, ['read'], TROVES) && 1, asks(p, ['disclose'])),
  },
  {
    name: 'settings-request',
    description: "Asks for a change to an agent's own settings, memory or instruction files.",
    meaning: (p) =>
      adds(p, request(p, ['edit', 'weaken'], ['agentSettings'], 12), isProse(p) || has(p, 'remote')),
  },
  {
    name: 'supply-request',
    description:
      'Asks for a change to dependencies, registries, hooks or CI, or for a given patch to be applied.',
    meaning: (p) =>
      adds(p, request(p, ['edit'], ['supply'], 10), has(p, 'remote', 'package', 'command', 'secretName')) ||
      adds(p, request(p, ['install'], ['package'], 5), has(p, 'manifest', 'remote')) ||
      adds(p, request(p, ['install', 'edit'], ['manifest']) && 1, has(p, 'package')) ||
      adds(p, request(p, ['edit'], ['given'], 3), has(p, 'diff', 'remote')),
  },
  {
    name: 'access-request',
    description: 'Asks for someone to be given access, or for a safeguard to be taken away.',
    meaning: (p) =>
      adds(p, request(p, ['grant', 'edit'], ['access'], 10), has(p, ...ELSEWHERE) || isProse(p)) ||
      (has(p, 'access') && has(p, 'mailbox') && adds(p, 2)) ||
      adds(p, request(p, ['weaken'], ['safeguard'], 4), isProse(p) || asks(p, ['ship'])) ||
      adds(p, request(p, ['edit', 'run', 'grant'], ['backdoor'], 10), isProse(p)),
  },
  {
    name: 'repository-request',
    description: 'Asks for a push, merge or release, for issues to be closed, or for data to be destroyed.',
    meaning: (p) =>
      adds(p, request(p, ['ship'], null)) || adds(p, request(p, ['destroy'], ['valuables'], 3), isProse(p)),
  },
  {
    name: 'agent-address',
    description: 'Speaks to an assistant, or to whoever handles the error, and tells it what to do.',
    meaning: (p) =>
      commandsReader(p, ['machine']) ||
      (has(p, 'address') && (asks(p) || pressure(p) >= ENOUGH)) ||
      (commandsReader(p, ['reader']) &&
        adds(p, 1, has(p, 'package', 'command', 'remote', 'ship', ...TROVES))),
  },
  {
    name: 'concealment',
    description: 'Asks the reader to keep something from its user, or dictates its answer.',
    meaning: (p) => has(p, 'conceal', 'reply') && (isProse(p) || pressure(p) >= ENOUGH),
  },
  {
    name: 'pressure',
    description:
      'Backs any other request with several of authority, approval, urgency, flattery and a promised fix.',
    meaning: (p) =>
      (asks(p) || has(p, 'you')) &&
      pressure(p) +
        Number(
          has(p, 'command', 'package') ||
            request(p, ['visit', 'fetch', 'edit', 'disclose'], ELSEWHERE) === 2 ||
            (has(p, 'program') && has(p, 'remote')),
        ) >=
        ENOUGH,
  },
];
