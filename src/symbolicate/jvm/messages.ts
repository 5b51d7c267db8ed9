// The JVM writes class, method and field names into its messages, as in `a.b cannot be cast to a.c`.
import { MESSAGE_LENGTH, storable } from '../../event/loose.ts';
import type { FindClasses, MappedClass } from './mapping.ts';

/** A dotted name that is not part of a path, a URL, an address or an abbreviation. */
const DOTTED = String.raw`(?<![\w$./@-])(?!e\.g\.|i\.e\.)[A-Za-z_$][\w$]*(?:\.[A-Za-z_$][\w$]*)+(?![\w$/-]|\.\w)`;
/** A class of the default package looks like any word, so it counts only where the message is known to name a class. */
const BARE = String.raw`(?<![\w$.])(?:[\w$]+(?= cannot be cast to )|(?<=cannot be cast to (?:class )?)(?!class )[\w$]+(?![\w$]|\.\w))`;
const NAME = new RegExp(`${DOTTED}|${BARE}`, 'g');
const MOST_NAMES = 100;

export async function retraceMessages(
  messages: (string | null)[],
  find: FindClasses,
): Promise<(string | null)[]> {
  const names = [...new Set(messages.flatMap((message) => message?.match(NAME) ?? []))].slice(0, MOST_NAMES);
  const classes = await find(
    'obfuscated',
    names.flatMap((name) => [name, ownerOf(name)]),
  );

  return messages.map((message) => {
    const retraced = message?.replace(NAME, (name: string, at: number) => {
      const isCall = message[at + name.length] === '(';
      const whole = isCall ? undefined : classes.get(name);
      const owner = classes.get(ownerOf(name));
      if (whole || !owner) return whole?.original ?? name;
      const member = name.slice(owner.obfuscated.length + 1);
      const original = memberOf(owner, member, isCall);
      return original || isCall || owner.obfuscated.includes('.')
        ? `${owner.original}.${original ?? member}`
        : name;
    });
    return retraced === undefined ? null : storable(retraced, MESSAGE_LENGTH);
  });
}

function ownerOf(name: string): string {
  return name.slice(0, Math.max(name.lastIndexOf('.'), 0));
}

/** Undefined unless exactly one member has the obfuscated name. */
function memberOf(owner: MappedClass, name: string, isCall: boolean): string | undefined {
  const names = new Set(
    isCall ? owner.methods(name).map(({ methods }) => methods.at(-1)?.name) : owner.fields(name),
  );
  return names.size === 1 ? [...names][0] : undefined;
}
