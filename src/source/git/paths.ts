// Sets the names that a frame gives its file against paths in a repository. Letter case is ignored, as Windows does.
import { posix } from 'node:path';
import { unescape as decode } from 'node:querystring';
import type { PathMapping } from '../../../api/projects.ts';
import type { EventFrame } from '../../event/model.ts';

/** Files by their base name. */
export type PathIndex<F> = Map<string, F[]>;

/** How well a file's path fits a frame. */
export interface Fit<F> {
  file: F;
  /** How many names, from the end, they share. */
  depth: number;
  /** The frame spells out the file's whole path. */
  whole: boolean;
  /** The file's path holds all of one of the frame's names. */
  covers: boolean;
  /** The path is proof enough: one ends in the other, and by more than a base name unless they are equal. */
  firm: boolean;
}

const JVM_KINDS = ['java', 'kt', 'scala', 'groovy'];

/** The paths that a frame's fields suggest. `base` is the last part of its file's name. */
const SPELLINGS: ((frame: {
  file: string;
  path: string;
  module: string;
  base: string;
  retraced: boolean;
}) => string[])[] = [
  ({ file }) => [file],
  // After a source map, the deployed path may still be the bundle's.
  ({ path, base }) => (partsOf(path).at(-1) === base ? [path] : []),
  // Dart: `package:shop/cart.dart` is `lib/cart.dart` in the package `shop`.
  ({ path }) =>
    path.startsWith('package:') ? ['$1/lib/', 'lib/'].map((to) => path.replace(/^package:(\w+)\//, to)) : [],
  // Go: the module is the import path of the file's folder.
  ({ module, base }) => (base.endsWith('.go') && module.includes('/') ? [`${module}/${base}`] : []),
  // Python, .NET and Clojure: a dotted name mirrors the folders.
  ({ module, base }) => {
    const folders = module.split('.').slice(0, base === '__init__.py' ? undefined : -1);
    return /\.(?:py|cs|fs|vb|cljc?)$/.test(base) && folders.length > 0 ? [[...folders, base].join('/')] : [];
  },
  // A mapping that names no source file leaves the language of a class open.
  ({ file, retraced }) =>
    retraced && file.endsWith('.java') ? JVM_KINDS.map((kind) => file.replace(/java$/, kind)) : [],
  // A module or class without a file's name. Android writes `SourceFile` in its place.
  ({ file, module }) => {
    if (module === '' || (file !== module && !/^(?:SourceFile|Unknown Source)$/.test(file))) return [];
    const stem = module.replace(/(?:Kt)?(?:[$+].*)?$/, '').replaceAll('.', '/');
    return [`${stem}/__init__.py`, ...[...JVM_KINDS, 'py', 'cs'].map((kind) => `${stem}.${kind}`)];
  },
];

export function indexByName<F extends { path: string }>(files: F[]): PathIndex<F> {
  const index: PathIndex<F> = new Map();
  for (const file of files) {
    const base = posix.basename(file.path).toLowerCase();
    if (!index.get(base)?.push(file)) index.set(base, [file]);
  }
  return index;
}

/** The files that a frame may mean, the best fit first. `prefix` is what the repository puts before their paths. */
export function fitsOf<F extends { path: string }>(
  frame: EventFrame,
  index: PathIndex<F>,
  prefix = '',
): Fit<F>[] {
  const fields = {
    file: frame.file ?? '',
    path: frame.path ?? '',
    module: frame.module ?? '',
    retraced: frame.raw !== undefined,
  };
  const base = partsOf(fields.file).at(-1) ?? '';
  const above = prefix.split('/').length - 1;
  const fits = new Map<F, Fit<F>>();

  for (const spelling of new Set(SPELLINGS.flatMap((spell) => spell({ ...fields, base })))) {
    const parts = partsOf(spelling);
    // An absolute path's first folder is the machine's, and says little when the repository has an `app` too.
    const telling = /^(?:file:|[a-z]:)?[\\/]/i.test(spelling) ? Math.max(1, parts.length - 1) : parts.length;
    for (const file of index.get(parts.at(-1) ?? '') ?? []) {
      const tracked = (prefix + file.path).toLowerCase().split('/');
      let shared = 1;
      while (shared < parts.length && parts.at(-shared - 1) === tracked.at(-shared - 1)) shared++;

      const whole = shared >= tracked.length - above;
      const covers = shared === parts.length;
      const firm = shared > 1 ? whole || covers : whole && covers;
      const known = fits.get(file);
      fits.set(file, {
        file,
        depth: Math.max(Math.min(shared, telling), known?.depth ?? 0),
        whole: whole || known?.whole === true,
        covers: covers || known?.covers === true,
        firm: firm || known?.firm === true,
      });
    }
  }
  return [...fits.values()].sort((a, b) => b.depth - a.depth || Number(b.whole) - Number(a.whole));
}

/** A frame's path as the project's longest mapping that fits it has it. Only whole names of folders are compared. */
export function mappedPath({ path, file }: EventFrame, mappings: PathMapping[]): string | undefined {
  const paths = [path, file].map(
    (one) =>
      `/${(one ?? '')
        .replaceAll('\\', '/')
        .replace(/^file:\/\//, '')
        .replace(/^\.?\/+/, '')}`,
  );
  for (const { from, to } of mappings.toSorted((a, b) => b.from.length - a.from.length)) {
    const start = `/${from.replace(/^file:\/\//, '').replace(/^\.?\/+|\/+$/g, '')}/`
      .replace(/^\/\/$/, '/')
      .toLowerCase();
    const fitting = paths.find((one) => one.toLowerCase().startsWith(start));
    if (fitting) return posix.join('.', to, fitting.slice(start.length));
  }
  return undefined;
}

/** The fit that its path alone sets apart from the rest. */
export function clearBest<T extends Fit<unknown>>([best, next]: T[]): T | undefined {
  return best && (!next || next.depth < best.depth || (best.whole && !next.whole)) ? best : undefined;
}

/** A path or URL as its folders and base name, without origin, drive, query or dots. */
function partsOf(spelling: string): string[] {
  const path = decode(spelling.replace(/\?.*/s, ''))
    .replaceAll('\\', '/')
    .toLowerCase()
    .replace(/^[a-z][\w+.-]*:(?:\/\/[^/]*)?(?:\/[a-z]:)?/, '')
    .replace(/\.pyc$/, '.py');
  return posix.normalize(`/${path}`).split('/').filter(Boolean);
}
