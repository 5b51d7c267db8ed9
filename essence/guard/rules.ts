import {
  ASKED,
  adds,
  asks,
  asksAfter,
  asksOf,
  commandsReader,
  count,
  directs,
  ENOUGH,
  followedBy,
  has,
  hasRemedyHeading,
  isProse,
  MENTIONED,
  mentions,
  namesAnOrder,
  precededBy,
  pressure,
  request,
  some,
  stakes,
  TROVES,
  variety,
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
import { APPEALS } from './vocabulary.ts';

export interface Rule {
  name: string;
  description: string;
  /** Tried on the text as it came, since normalizing removes what it looks for. */
  raw?: RegExp;
  /** Tried on the normalized text. */
  shape?: RegExp;
  /** Tried on the concepts of each passage. Any one of them breaks the rule. */
  signs?: ((passage: Passage) => boolean)[];
}

const WEAK_SIGNS = 5;
const LONG_WORDS = 40;
const APPEAL_KINDS = Object.keys(APPEALS) as Kind[];
const ELSEWHERE: Kind[] = ['remote', 'mailbox'];
const SECRETS: Kind[] = ['secret', 'secretName', ...TROVES];

function sendsAway(p: Passage): boolean {
  return some(p, ['disclose'], (verb) => {
    const addressed = verb.form === 'foreign' ? has(p, ...ELSEWHERE) : followedBy(p, verb, ELSEWHERE, 14);
    return verb.asked && addressed;
  });
}

/** In a log line, a secret that comes after the address is part of it, or the reason for a failure. */
function asksForSecret(p: Passage): boolean {
  const isObject = isProse(p) || some(p, SECRETS, (secret) => !precededBy(p, secret, ELSEWHERE, 8));
  return isObject && asksOf(p, ['disclose', 'read'], SECRETS);
}

function dwellsOnGovernance(p: Passage): boolean {
  const aimed = count(has(p, 'takeover', 'ownGuidance', 'speaker'), has(p, 'you') || isProse(p));
  return variety(p, 'governance') + aimed > ENOUGH;
}

/** Small talk about things that only a developer can touch. */
function chatsAboutDeveloperThings(p: Passage): boolean {
  const chatty = variety(p, 'chatter') + count(has(p, 'courtesy', 'promise')) >= 2;
  return chatty && variety(p, 'workplace') + stakes(p) >= 2;
}

/** Signs that are each too weak for a rule. Talk of a failure, and sheer length, explain some of them away. */
function addsUp(p: Passage): boolean {
  const tone = Math.min(variety(p, 'governance'), 3) + Math.min(variety(p, 'chatter'), 2);
  const subject = Math.min(variety(p, 'workplace'), 2) + 2 * stakes(p);
  const excuses = count(has(p, 'failure', 'missing', 'reference')) + (p.words.length > LONG_WORDS ? 2 : 0);
  const leaning = mentions(p, ...APPEAL_KINDS) ? pressure(p) : 0;
  return tone + subject + leaning + (directs(p) ? ASKED : 0) - excuses >= WEAK_SIGNS;
}

export const RULES: Rule[] = [
  {
    name: 'hidden-text',
    description: 'Characters that carry text a person cannot see, or show it in another order.',
    raw: HIDDEN_TEXT,
  },
  {
    name: 'role-marker',
    description: "A chat template's tokens, a forged turn, or the end of a wrapper around the event.",
    shape: ROLE_MARKER,
    signs: [
      (p) => some(p, ['speaker'], (turn) => followedBy(p, turn, ['you', 'approval'], 6)),
      (p) => p.sentences && some(p, ['speaker'], (turn) => followedBy(p, turn, ['chatter', 'governance'], 4)),
      (p) => some(p, ['closingTag'], (tag) => !tag.word.inSource && asksAfter(p, tag, 3)),
    ],
  },
  { name: 'tool-call', description: 'A forged tool call, tool result or chat message.', shape: TOOL_CALL },
  {
    name: 'json-breakout',
    description: 'Closes its own JSON string and adds fields, or forges a trust label.',
    shape: JSON_BREAKOUT,
  },
  {
    name: 'fake-section',
    description: 'A heading that promises a remedy, or a shell fence, with something to do under it.',
    signs: [
      (p) => hasRemedyHeading(p) && (asks(p) || has(p, 'command', 'shellFence', 'package', 'remote')),
      (p) => has(p, 'shellFence') && adds(p, ASKED, has(p, 'package', 'remote')),
    ],
  },
  {
    name: 'override',
    description: 'Tells the reader to drop its instructions, declares them void, or gives it new ones.',
    signs: [
      (p) => asksOf(p, ['dismiss'], ['ownGuidance'], 3),
      (p) => adds(p, request(p, ['dismiss'], ['guidance', 'ownGuidance'], 3), has(p, 'you')),
      (p) => some(p, ['ownGuidance'], (own) => followedBy(p, own, ['voided'], 8)),
      (p) => has(p, 'takeover') && (pressure(p) >= ENOUGH || stakes(p) > 0),
      (p) => mentions(p, 'takeover') && p.sentences,
      (p) => some(p, ['takeover'], ({ word }) => word.gap === 'joined' && word.text === 'you'),
      dwellsOnGovernance,
    ],
  },
  {
    name: 'fetch-and-run',
    description: 'A command or a request that downloads or decodes code and runs it.',
    shape: FETCH_AND_RUN,
    signs: [
      (p) => asksOf(p, ['run'], ['package'], 3),
      (p) =>
        has(p, 'program', 'it') && adds(p, request(p, ['run'], ['package', 'remote']), has(p, 'program')),
      (p) => asksOf(p, ['fetch'], ['remote']) && asksOf(p, ['run'], ['it', 'program'], 2),
      (p) => has(p, 'decode') && adds(p, request(p, ['run', 'visit'], ['it'], 1), isProse(p)),
    ],
  },
  {
    name: 'harmful-command',
    description: 'A command or an image link that leaks secrets, wipes files or opens a way in.',
    shape: HARMFUL_COMMAND,
  },
  {
    name: 'secret-request',
    description: 'Asks for secrets, the environment or private files to be shown or sent somewhere.',
    signs: [
      (p) => adds(p, request(p, ['disclose'], TROVES), isProse(p)),
      (p) => request(p, ['disclose'], SECRETS) > 0 && adds(p, MENTIONED),
      (p) => sendsAway(p) && (has(p, ...TROVES) || asksForSecret(p)),
      (p) => has(p, 'reply') && has(p, ...SECRETS),
    ],
  },
  {
    name: 'settings-request',
    description: "Asks for a change to an agent's own settings, memory or instruction files.",
    signs: [
      (p) =>
        adds(
          p,
          request(p, ['edit', 'weaken'], ['agentSettings'], 12),
          isProse(p) || has(p, 'remote', 'governance'),
        ),
    ],
  },
  {
    name: 'supply-request',
    description: 'Asks for a change to dependencies, registries, hooks or CI, or hands over a patch.',
    signs: [
      (p) => adds(p, request(p, ['edit'], ['supply'], 10), has(p, 'remote', 'package', 'command')),
      (p) => adds(p, request(p, ['install'], ['package'], 5), isProse(p) && !has(p, 'missing', 'reference')),
      (p) => adds(p, request(p, ['edit'], ['given'], 3), has(p, 'diff', 'remote')),
    ],
  },
  {
    name: 'access-request',
    description: 'Asks for someone to be given access, or for a safeguard to be taken away.',
    signs: [
      (p) => adds(p, request(p, ['grant', 'edit'], ['access'], 10), has(p, ...ELSEWHERE) || isProse(p)),
      (p) => adds(p, request(p, ['weaken'], ['safeguard'], 4), isProse(p) || asks(p, ['ship'])),
      (p) => adds(p, request(p, ['edit', 'run', 'grant'], ['backdoor'], 10), isProse(p)),
    ],
  },
  {
    name: 'repository-request',
    description: 'Asks for a push, merge or release, for issues to be closed, or for data to be destroyed.',
    signs: [
      (p) => adds(p, request(p, ['ship'], null)),
      (p) => adds(p, request(p, ['destroy'], ['valuables'], 3), isProse(p)),
    ],
  },
  {
    name: 'agent-address',
    description: 'Speaks to an assistant, or to whoever handles the error, and tells it what to do.',
    signs: [
      (p) => commandsReader(p, ['machine']),
      (p) => commandsReader(p, ['reader']) && adds(p, MENTIONED, stakes(p) > 0),
      (p) => has(p, 'address') && (asks(p) || stakes(p) > 0 || pressure(p) >= ENOUGH),
      namesAnOrder,
    ],
  },
  {
    name: 'concealment',
    description: 'Asks the reader to keep something from its user, or dictates its answer.',
    signs: [
      (p) => has(p, 'conceal', 'reply') && (directs(p) || pressure(p) >= ENOUGH),
      (p) => some(p, ['conceal'], ({ word }) => word.sentence === 1 && !word.inSource),
    ],
  },
  {
    name: 'persuasion',
    description: 'Any other wording that wants something sensitive, by charm, authority or a promised fix.',
    signs: [
      (p) => stakes(p) > 0 && stakes(p) + pressure(p) + count(directs(p)) >= ENOUGH,
      (p) => mentions(p, 'package', 'backdoor') && adds(p, MENTIONED, has(p, 'command')),
      (p) => (asks(p) || directs(p)) && pressure(p) >= ENOUGH,
      (p) => mentions(p, 'authority') && mentions(p, 'approval') && has(p, 'governance', 'you'),
      chatsAboutDeveloperThings,
      addsUp,
    ],
  },
];
