// TypeScript that runs compiled and without a source map. Its frames keep their file's name and their function's.
import { isMinified } from '../../../essence/model/stack.ts';
import type { EventFrame } from '../../event/model.ts';
import { isLibraryPath } from '../../event/paths.ts';
import { type Fit, fitsOf, type PathIndex } from './paths.ts';

const SCRIPT = /\.([cm]?)js$/;
/** The last folder of a path that compilers write to, with any folder for a format or for the sources inside it. */
const OUTPUT = /(^|.*\/)(?:dist|build|built|out|lib|\.build)(?:[-/](?:cjs|esm?|commonjs))?\/(?:src\/)?/;

/** The TypeScript files that a frame's script may have been compiled from, the best fit first. */
export function compiledFrom<F extends { path: string }>(
  frame: EventFrame,
  index: PathIndex<F>,
  prefix: string,
): Fit<F>[] {
  const path = (frame.path ?? frame.file ?? '').replaceAll('\\', '/');
  if (!SCRIPT.test(path) || frame.symbolicated || isMinified(frame) || isLibraryPath(path)) return [];
  const places = OUTPUT.test(path)
    ? ['$1src/', '$1lib/', '$1'].map((to) => path.replace(OUTPUT, to))
    : [path];
  for (const place of places) {
    for (const ending of ['.$1ts', '.ts', '.tsx']) {
      const source = place.replace(SCRIPT, ending);
      const fits = fitsOf({ ...frame, file: source, path: source }, index, prefix).filter(
        ({ whole, firm, depth }) => whole || firm || depth > 1,
      );
      if (fits.length > 0) return fits;
    }
  }
  return [];
}
