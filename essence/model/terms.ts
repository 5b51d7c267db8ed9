// The format's fixed words and numbers.

export const SCHEMA_VERSION = '1.0.0';

/** No essence costs more than this, in either form. */
export const TOKEN_CEILING = 500;
/** The builder gives up minor detail to get under this, and more only to get under the ceiling. */
export const TOKEN_AIM = 400;

export const TRUST_LEVELS = ['trusted', 'code', 'untrusted', 'quarantined'] as const;
export const LEVELS = ['fatal', 'error', 'warning', 'info', 'debug'] as const;
export const STATUSES = ['NEW', 'ONGOING', 'ESCALATING', 'REGRESSED', 'RESOLVED', 'IGNORED'] as const;
export const BREADCRUMB_KINDS = ['UI', 'NAV', 'HTTP', 'DB', 'LOG', 'ERR', 'SYS'] as const;
export const CHANGE_KINDS = ['deploy', 'release', 'flag', 'config', 'migration', 'other'] as const;
export const MATCHES = ['fingerprint-family', 'stack', 'message'] as const;
/** Each has a tool named `hydrate_` and the part. */
export const HYDRATION_PARTS = ['frames', 'event', 'changes', 'trace', 'logs'] as const;

export const FORMATS = ['json', 'text'] as const;

export type Format = (typeof FORMATS)[number];
export type Trust = (typeof TRUST_LEVELS)[number];
export type Level = (typeof LEVELS)[number];
export type Status = (typeof STATUSES)[number];
export type BreadcrumbKind = (typeof BREADCRUMB_KINDS)[number];
export type ChangeKind = (typeof CHANGE_KINDS)[number];
export type Match = (typeof MATCHES)[number];
export type HydrationPart = (typeof HYDRATION_PARTS)[number];

/** The most entries that each list may hold. */
export const MOST = {
  frames: 5,
  breadcrumbs: 8,
  environments: 4,
  suspects: 2,
  changes: 3,
  similar: 3,
} as const;
