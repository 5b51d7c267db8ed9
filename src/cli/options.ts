// Only light modules are imported here and by the commands, so that `--help` is instant. Actions load what they need.

import { type Command, InvalidArgumentError, Option } from 'commander';
import { unquote } from '../../api/pasted.ts';
import { command as printed } from '../command.ts';
import { DEFAULTS, TIMINGS, type Timings } from '../settings.ts';

const UNITS = ['', 'k', 'm', 'g', 't'];

/** A flag with its environment variable: `--database-url` is `ESSENCE_DATABASE_URL`. */
export function flag<T>(flags: string, description: string, parse?: (value: string) => T): Option {
  const option = new Option(flags, description);
  option.env(`ESSENCE_${option.name().replaceAll('-', '_').toUpperCase()}`);
  // An empty variable, as compose files leave them, is one that is not set.
  // Commander would take any value of a switch's variable, `false` too, for on.
  const unset = option.required ? /^$/ : /^(?:0|false|no|off|)$/i;
  if (unset.test(process.env[option.envVar ?? ''] ?? '')) delete process.env[option.envVar ?? ''];
  return option.required ? option.argParser((value) => (parse ?? String)(unquote(value))) : option;
}

export function wholeNumber(least: number, most: number): (value: string) => number {
  return (value) => {
    if (/^\d+$/.test(value) && Number(value) >= least && Number(value) <= most) return Number(value);
    throw new InvalidArgumentError(`Pass a whole number from ${least} to ${most}.`);
  };
}

/** `20GiB` and `20G` count in 1024s, and `20GB` in 1000s. */
export function byteSize(value: string): number {
  const [, amount, unit = '', suffix] = /^(\d+(?:\.\d+)?) ?([kmgt]?)(i?b)?$/.exec(value.toLowerCase()) ?? [];
  const bytes = Math.round(Number(amount) * (suffix === 'b' ? 1000 : 1024) ** UNITS.indexOf(unit));
  if (bytes > 0) return bytes;
  throw new InvalidArgumentError('Pass a size such as 500MiB or 20GiB.');
}

/** `lease=30s,retry=500ms` */
export function timings(value: string): Partial<Timings> {
  const pairs = value
    .split(/[\s,]+/)
    .filter(Boolean)
    .map((pair) => {
      const [, name = '', amount, unit] = /^(\w+)=([1-9]\d{0,5})(ms|s)$/.exec(pair) ?? [];
      if (Object.hasOwn(TIMINGS, name)) return [name, Number(amount) * (unit === 's' ? 1000 : 1)];
      throw new InvalidArgumentError(
        `Pass pairs such as lease=30s,retry=500ms, of ${Object.keys(TIMINGS).join(', ')}.`,
      );
    });
  return Object.fromEntries(pairs);
}

export function httpUrl(value: string): string {
  const url = URL.parse(value);
  if (url && /^https?:$/.test(url.protocol) && !url.username)
    return `${url.origin}${url.pathname}`.replace(/\/+$/, '');
  throw new InvalidArgumentError("Pass the relay's address, such as http://127.0.0.1:8787, and not a DSN.");
}

const dataFlag = (): Option =>
  flag('--data <dir>', "the embedded store and the admin token's file").default(DEFAULTS.data);

/** The flags that say where the data is, for commands that open the database themselves. */
export function withStoreFlags(command: Command): Command {
  return command
    .addOption(dataFlag())
    .addOption(flag('--database-url <url>', 'PostgreSQL instead of the embedded store'));
}

export interface RemoteOptions {
  url?: string;
  token?: string;
  data: string;
  json?: boolean;
}

/** The flags of commands that talk to a running relay. */
export function withRemoteFlags(command: Command): Command {
  return command
    .addOption(
      flag('--url <url>', `the relay (default: the data folder's, or port ${DEFAULTS.port})`, httpUrl),
    )
    .addOption(flag('--token <token>', "a token (default: the admin token in the data folder's file)"))
    .addOption(dataFlag());
}

/** A subcommand that talks to a running relay and prints for people or programs. */
export function remoteCommand(
  parent: Command,
  usage: string,
  description: string,
  ...shown: string[]
): Command {
  const command = parent
    .command(usage)
    .description(description)
    .addHelpText('after', examples(...shown));
  return withRemoteFlags(command).option('--json', 'print JSON, for programs');
}

export function examples(...commands: string[]): string {
  return `\nExamples:\n${commands.map((words) => `  $ ${printed(words)}`).join('\n')}`;
}
