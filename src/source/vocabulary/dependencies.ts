// The names of a project's declared dependencies. Each pattern's first group is one.

const QUOTED = String.raw`["']([\w@][\w./@-]*)`;
const IN_JSON = /"(?:\w*[dD]ependencies|require(?:-dev)?)"\s*:\s*\{[^}]*\}/g;
const IN_TOML =
  /^\[[\w.-]*(?:dependencies|packages|dependency-groups)\][\s\S]*?(?=^\[|(?![\s\S]))|^dependencies\s*=\s*\[[\s\S]*?\]\s*$/gm;

/** A manifest's name, the dependencies in it, and the sections that they stand in where not everywhere. */
const MANIFESTS: [file: RegExp, name: RegExp, sections?: RegExp][] = [
  [/^(?:package|composer)\.json$/, /[{,]\s*"([^"\s]+)"\s*:/g, IN_JSON],
  [/^requirements.*\.(?:txt|in)$/, /^([A-Za-z][\w.-]*)\s*(?:[=<>~![;#]|$)/gm],
  [
    /^(?:pyproject\.toml|Cargo\.toml|Pipfile)$/,
    /(?:^|(?:^|[[,])\s*["'])(?!dependencies)([A-Za-z][\w.-]*)/gm,
    IN_TOML,
  ],
  [
    /^Gemfile$|\.gemspec$|^Podfile$/,
    new RegExp(String.raw`^\s*(?:gem|pod|\w+\.add_\w*dependency)[ (]+${QUOTED}`, 'gm'),
  ],
  [/^go\.mod$/, /^(?:require\s+|\s+)([\w.-]+\.[\w./-]+) v/gm],
  [/^pom\.xml$/, /<(?:groupId|artifactId)>([\w.-]+)</g],
  [/\.gradle(?:\.kts)?$/, /^\s*\w+[ (]+["'][\w.-]+:([\w.-]+)[:"']/gm],
  [/\.(?:cs|fs|vb)proj$/, /<PackageReference Include="([\w.-]+)"/g],
  [/^pubspec\.yaml$/, /^ {2}(\w+):/gm, /^(?:dev_)?dependencies:\n(?:(?: .*)?\n)*/gm],
  [/^mix\.exs$/, /^\s*\{:(\w+),/gm],
];

const manifestOf = (path: string) =>
  MANIFESTS.find(([file]) => file.test(path.slice(path.lastIndexOf('/') + 1)));

export function isManifest(path: string): boolean {
  return manifestOf(path) !== undefined;
}

export function dependenciesOf(text: string, path: string): string[] {
  const [, name, sections] = manifestOf(path) ?? [];
  if (!name) return [];
  const bare = text.replaceAll('\r', '').replace(/(?:^|\s)#.*|<!--[\s\S]*?-->/gm, '');
  const declaring = sections ? (bare.match(sections) ?? []).join('\n') : bare;
  return Array.from(declaring.matchAll(name), (match) => match[1] as string);
}
