import { posix } from 'node:path';
import { storable } from './loose.ts';
import { displayPath } from './paths.ts';

const PATH_LENGTH = 1024;

/** What bundlers put around a source's path, in the order that it comes off. */
const WRAPPINGS = [
  /\?.*/s,
  // A scheme with the package's name, which may be scoped: webpack://@shop/web/./src/a.ts
  /^(?:webpack(?:-internal)?|rspack|turbopack|ng|rollup|vite|app|https?):\/\/(?:@[^/]+\/)?[^/]*\//,
  /^file:\/\/(?:\/(?=[a-z]:))?/i,
  // Loaders: babel-loader!./src/a.js
  /^.*!(?=[./])/,
  // Next.js's layers and Turbopack's root: (rsc)/./app/page.tsx, [project]/app/page.tsx
  /^(?:\([\w-]+\)\/(?=\.)|\/?\[project\]\/)/,
];

const DEPENDENCY = /(?:^|\/)(?:node_modules|bower_components|\.yarn)\/|^(?:~|vendor)\//;
const BUNDLER_CODE =
  /^(?:\(webpack\)|webpack\/(?:bootstrap|runtime|startup|universalModuleDefinition|\w+-startup)|\[turbopack\]|external[ %]|ignored\||rolldown[:/]runtime|vite\/\w+-(?:helper|polyfill)|commonjsHelpers\.js|<runtime>)/;

/** A map's source as the repository would name it, and whether it is the app's own code. */
export function readSourcePath(source: string): { file: string; inApp: boolean } {
  // Rollup and its kin mark the modules that they make up with a NUL.
  const virtual = source.includes('\0');
  const bare = WRAPPINGS.reduce(
    (path, wrapping) => path.replace(wrapping, ''),
    source.replaceAll('\0', '').replaceAll('\\', '/'),
  );
  // The way up from the output folder leads to the project's root, or near it.
  const path = posix.normalize(bare).replace(/^\/?(?:\.\.\/)+/, '');
  const deployed = /^(?:\/|[a-z]:\/)|node_modules\//i.test(path);
  return {
    file: storable(deployed ? displayPath(path) : path, PATH_LENGTH),
    inApp: !virtual && !DEPENDENCY.test(path) && !BUNDLER_CODE.test(path),
  };
}
