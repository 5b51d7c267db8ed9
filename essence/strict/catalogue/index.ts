// What runtimes, drivers and frameworks say. It is data: a new message is a new line in its runtime's file.
import { words } from '../conventions.ts';
import { type Table, tableOf } from '../table.ts';
import { HOLE } from '../template.ts';
import { entry } from '../vocabulary.ts';
import { android } from './android.ts';
import { bundlers } from './bundlers.ts';
import { cocoa } from './cocoa.ts';
import { django } from './django.ts';
import { dotnet } from './dotnet.ts';
import { express } from './express.ts';
import { go } from './go.ts';
import { javascript } from './javascript.ts';
import { javascriptcore } from './javascriptcore.ts';
import { jvm } from './jvm.ts';
import { mysql } from './mysql.ts';
import { node } from './node.ts';
import { php } from './php.ts';
import { postgresql } from './postgresql.ts';
import { python } from './python.ts';
import { rails } from './rails.ts';
import { react } from './react.ts';
import { ruby } from './ruby.ts';
import type { Runtime } from './runtime.ts';
import { sdk } from './sdk.ts';
import { spidermonkey } from './spidermonkey.ts';
import { sqlite } from './sqlite.ts';
import { system } from './system.ts';
import { v8 } from './v8.ts';

const RUNTIMES = {
  javascript,
  v8,
  spidermonkey,
  javascriptcore,
  node,
  express,
  react,
  bundlers,
  python,
  django,
  jvm,
  android,
  dotnet,
  go,
  ruby,
  rails,
  php,
  postgresql,
  mysql,
  sqlite,
  cocoa,
  system,
  sdk,
} satisfies Record<string, Runtime>;

const HOLES: Record<string, string> = {
  '{}': HOLE.value,
  '{place}': HOLE.place,
  '{message}': HOLE.message,
  '{route}': HOLE.route,
  '{n}': HOLE.number,
  '{name}': HOLE.schema,
  '{selector}': HOLE.selector,
  '{advice}': HOLE.advice,
};

let table: Table | undefined;

/** Built when it is first needed. */
export function catalogue(): Table {
  table ??= tableOf(Object.values(RUNTIMES).flatMap(entriesOf));
  return table;
}

function entriesOf({ messages = '', types = '', names = '', packages = '' }: Runtime): string[] {
  const templates = messages
    .split('\n')
    .map((line) => line.trim().replace(/\{\w*\}/g, (hole) => HOLES[hole] ?? hole));
  // SDKs send a type with its package or without.
  const spellings = words(types).flatMap((type) => [
    type.replaceAll('~', ' '),
    ...(type.match(/(?<=\.)[A-Z]\w+$/) ?? []),
  ]);
  return [
    ...templates.filter(Boolean).map(entry.template),
    ...spellings.filter(Boolean).map(entry.type),
    ...words(names).filter(Boolean).map(entry.name),
    ...words(packages).filter(Boolean).map(entry.dependency),
  ];
}
