// Every kind of background work, and how the runner treats it. src/worker/steps.ts gives each its function.

interface Traits {
  /** It mostly waits, for git, a thread or the network. So it takes no turn, and this many projects may be at it at once. */
  beside?: number;
  /** It moves events. Such jobs of a project run one at a time, the oldest first, so that none meets another half done. */
  inOrder?: true;
  /** Its project's envelopes wait for it. */
  beforeInbox?: true;
  /** Further events would undo it, so it waits a while for a project whose inbox is behind. */
  afterInbox?: true;
  /** It looks for work and never ends, or depends on another service. It is never parked, and is not `pending`. */
  routine?: true;
  /** It works on one relay's own files. Its key stands for that relay's disk, and no other relay takes it. */
  local?: true;
}

const KINDS = {
  analyse: { afterInbox: true },
  compare: { afterInbox: true },
  review: { afterInbox: true },
  place: { beside: 4 },
  index: { beside: 1 },
  fetch: { beside: 16, local: true },

  merge: { inOrder: true },
  regroup: { inOrder: true },
  erase: { inOrder: true },
  'delete-issue': { inOrder: true },
  'delete-project': {},

  upgrade: { inOrder: true },
  'rekey-pins': { beforeInbox: true },
  'rekey-events': {},

  retention: { routine: true },
  'fade-statuses': { routine: true },
  'stray-feedback': { routine: true },
  watch: { routine: true, beside: 1, local: true },
  'sentry-links': { routine: true, beside: 16 },
  'sentry-statuses': { routine: true, beside: 16 },
  'sentry-maps': { routine: true, beside: 4 },
  'sentry-import': { routine: true, beside: 4 },
} satisfies Record<string, Traits>;

export type JobKind = keyof typeof KINDS;

export const JOB_KINDS: Record<JobKind, Traits> = KINDS;

export function kindsWith(trait: keyof Traits): JobKind[] {
  return (Object.keys(KINDS) as JobKind[]).filter((kind) => JOB_KINDS[kind][trait]);
}

/** In place of a project's id, for work that belongs to the whole relay. */
export const NO_PROJECT = 0;
