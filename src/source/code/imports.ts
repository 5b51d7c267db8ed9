// Which of a project's files some files import, as far as paths can tell.
import { posix } from 'node:path';

/** The first group of each is a path or a module. */
const IMPORTS = [
  /(?:\b(?:from|import|require(?:_relative|_once)?|include)[ (]*)["']([^"'\s]+)["']/g,
  /^\s*(?:from|import|use|using|alias) +(?:static +)?([\w.:\\]+)/gm,
  // In the block of a Go file.
  /^\t(?:\w+ )?"([\w.-]+\/[\w./-]+)"$/gm,
];
const PYTHON_NAMES = /^\s*from +([\w.]+) +import +\(?([\w\s,]+?)\)?$/gm;
/** In these, the files of one folder see each other without an import. */
const SHARES_FOLDER = /\.(?:go|java|kt|scala|cs|swift)$/;
const MOST_IMPORTS = 100;

/** A path as an import names it. */
const stemOf = (path: string): string =>
  path.replace(
    /(?:\/(?:index|__init__|mod))?\.(?:[cm]?[jt]sx?|vue|svelte|py|rb|php|java|kt|scala|cs|rs|h|hpp|dart)$/,
    '',
  );

/** `text` has no comments. */
export function importedBy(files: { path: string; text: string }[], paths: string[]): string[] {
  const wanted = files.flatMap(({ path, text }) => namesIn(text).map((name) => stemsOf(name, path)));
  const found = wanted.slice(0, MOST_IMPORTS).flatMap((stems) => {
    const last = posix.basename(stems[0] ?? '');
    const near = last === '' ? [] : paths.filter((path) => path.includes(last));
    const fitting = (stem: string): string[] =>
      near.filter((path) =>
        `/${path.endsWith('.go') ? posix.dirname(path) : stemOf(path)}`.endsWith(`/${stem}`),
      );
    return stems.map(fitting).find((some) => some.length > 0) ?? [];
  });
  const folders = new Set(files.flatMap(({ path }) => (SHARES_FOLDER.test(path) ? posix.dirname(path) : [])));
  const siblings = folders.size > 0 ? paths.filter((path) => folders.has(posix.dirname(path))) : [];
  return [...new Set([...found, ...siblings])].filter((path) => !files.some((file) => file.path === path));
}

function namesIn(text: string): string[] {
  const modules = [...text.matchAll(PYTHON_NAMES)].flatMap(([, from = '', names = '']) =>
    names.split(',').map((name) => from.replace(/[^.]$/, '$&.') + name.trim().split(' ')[0]),
  );
  return [
    ...IMPORTS.flatMap((pattern) => Array.from(text.matchAll(pattern), ([, name = '']) => name)),
    ...modules,
  ];
}

/** The endings that the imported file's path may have, the longest first. An alias or a module's name comes before them. */
function stemsOf(name: string, importer: string): string[] {
  const dotted = name.replace(/^\.+(?=\w|$)/, (dots) => `./${'../'.repeat(dots.length - 1)}`);
  const path = name.includes('/') ? stemOf(name) : dotted.replace(/(?<=\w)(?:\.|::|\\)/g, '/');
  if (path.startsWith('.')) return [posix.join(posix.dirname(importer), path).replace(/\/$/, '')];
  const parts = path.split('/');
  return parts.map((_, from) => parts.slice(from).join('/'));
}
