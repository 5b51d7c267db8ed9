// A sender chooses a frame's path, so these rules decide all that an event can make the relay show.

const COMPONENT_KINDS = 'jsx tsx vue svelte astro';
const SOURCE_KINDS = new Set(
  `${COMPONENT_KINDS} js mjs cjs ts mts cts coffee py pyx rb rake erb haml slim php java kt scala groovy clj cljs cljc
  cs fs vb cshtml razor go rs c h cc cpp cxx hh hpp hxx m mm swift dart ex exs erl hs ml elm lua pl pm r jl cr nim zig
  gd`.split(/\s+/),
);

const STAGE =
  '(?:base|common|defaults?|local|dev|development|test|testing|stage|staging|prod|production|live)';
const SETTINGS =
  '(?:(?:app|local)?settings?|conf|cfg|configs?|configuration|env|environments?|keys|(?:api|private) ?keys?)';

/** These read a name as its words, so `local_settings`, `vite.config` and `AppConfig` are alike. */
const SECRET_NAME = /\b(?:secrets?|credentials?|creds|passwords|passwd|keystore)\b/;
const SETTINGS_FILE = new RegExp(String.raw`\b${SETTINGS}(?: (?:${STAGE}|inc|php))*$`);
const SETTINGS_FOLDER = new RegExp(`^(?:${SETTINGS}|certs)$`);

const partsOf = (path: string): string[] => /^(.+)\.(\w+)$/.exec(path)?.slice(1) ?? [];

/** Whether a tracked file is source code, and no dotfile. */
export function isReadable(path: string): boolean {
  return SOURCE_KINDS.has(partsOf(path)[1]?.toLowerCase() ?? '') && !/(?:^|\/)\./.test(path);
}

/** Whether it is named like a place for keys or settings. No view shows the literals of such a file. */
export function holdsSettings(path: string): boolean {
  const [stem = '', kind = ''] = partsOf(path);
  const names = stem
    .replace(/(?<=[a-z\d])(?=[A-Z])|(?<=[A-Z])(?=[A-Z][a-z])|[._-]+/g, ' ')
    .toLowerCase()
    .split('/')
    .map((name) => name.trim());
  if (names.some((name) => SECRET_NAME.test(name))) return true;

  // In a user interface, "settings" is a page like any other.
  const page = COMPONENT_KINDS.split(' ').includes(kind);
  return names.some(
    (name, index) =>
      (index === names.length - 1 ? SETTINGS_FILE : SETTINGS_FOLDER).test(name) &&
      !(page && name.endsWith('settings')),
  );
}
