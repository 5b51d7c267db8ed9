/** The rules that mark an issue as noise, each with what it says of the error. */
export const NOISE_REASONS = {
  extension: 'thrown by a browser extension',
  'injected-script': "thrown by a script that the visitor's browser or app injected",
  'third-party-script': "thrown by a third party's script",
  'no-debug-id': "thrown by a script with no debug id, though the app's scripts have them",
  'cross-origin': "thrown by another origin's script, which the browser does not describe",
  'link-scanner': "thrown by a mail service's link scanner",
  'browser-warning': 'a harmless warning of the browser',
  crawler: 'met only by crawlers',
} as const;

export type NoiseRule = keyof typeof NOISE_REASONS;
export const NOISE_RULES = Object.keys(NOISE_REASONS) as [NoiseRule, ...NoiseRule[]];
