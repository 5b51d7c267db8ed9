/** Code that the app depends on but its team did not write. */
const LIBRARY =
  /(?:^|\/)(?:node_modules|bower_components|(?:site|dist)-packages|vendor|gems|pkg\/mod|\.cargo\/registry|\.pub-cache|lib\/(?:python[\d.]+|ruby|go[\d.-]*)|local\/go\/src|rustc)\/|^[\w-]+-extension:/;

/** Where apps are commonly deployed. */
const DEPLOY_ROOT =
  /^\/(?:usr\/src\/app|var\/task|opt\/render\/project\/src|home\/site\/wwwroot|app|code|workspace|(?:srv|opt|var\/www)\/[^/]+(?:\/current|\/releases\/[^/]+)?)\//;

/** Folders that usually sit at the top of a repository. */
const SOURCE_FOLDER = /\/(?=(?:src|lib|app|apps|packages|server|cmd|internal|pkg|dist|build)\/)/;
const HOME = /^(?:[a-z]:)?\/(?:home|Users)\/[^/]+\/(?:OneDrive[^/]*\/)?/i;
/** Where desktops install apps. */
const INSTALL_ROOT = /^(?:[a-z]:\/Program Files[^/]*\/[^/]+|\/Applications\/[^/]+\.app\/Contents)\//i;

/** Code that was in no file. What stands in for its path differs from one run to the next. */
const EVALUATED = /^(?:blob:|data:|eval at )| > (?:eval|Function)$| : eval\(\)'d code$/;
/** React's prefix on a server's frame, and a bundler's query on a file. */
const DECORATION = /^(?:about|rsc):\/\/React\/\w+\/|\?(?<=\.\w{1,8}\?)[\w=&.-]*$/g;

export function isLibraryPath(path: string): boolean {
  return LIBRARY.test(path.replaceAll('\\', '/'));
}

/** A deployed path or URL as a reader wants it: without the origin, query or deploy root, and with forward slashes. */
export function displayPath(deployed: string): string {
  if (EVALUATED.test(deployed)) return '<eval>';
  const slashed = deployed.replaceAll('\\', '/').replace(DECORATION, '');
  const [, scheme, urlPath] = /^([a-z][\w+.-]+):\/\/[^/]*(\/[^?#]*)?/i.exec(slashed) ?? [];
  const path = scheme ? (urlPath ?? '/') : slashed;

  const dependency = /^.*\/(?:(?=node_modules\/)|(?:site|dist)-packages\/|pkg\/mod\/|gems\/)/.exec(path);
  if (dependency) return path.slice(dependency[0].length);
  if (scheme && scheme !== 'file') return path.replace(/^\/(?:\.\/)?(?=.)/, '');
  if (!/^(?:\/|[a-z]:\/)/i.test(path)) return path.replace(/^\.\//, '');
  const root = DEPLOY_ROOT.exec(path) ?? INSTALL_ROOT.exec(path);
  if (root) return path.slice(root[0].length);

  const rest = path.replace(HOME, '~/');
  const folder = isLibraryPath(rest) ? -1 : rest.search(SOURCE_FOLDER);
  return folder < 0 ? rest : rest.slice(folder + 1);
}
