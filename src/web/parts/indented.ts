import type { Json } from '../../../essence/model/facts.ts';
import type { Safe } from '../../../essence/trust/safe.ts';
import { identifier, join, own, quote, REDACTED } from '../../../essence/trust/safe.ts';
import type { SafeLabel, Screen } from '../../../essence/trust/screen.ts';

/** Under these every key is a sender's, whatever it is called. */
const SENDERS = new Set(['user', 'tags', 'contexts', 'extra', 'locals', 'data', 'headers', 'query', 'body']);
const NONE = new Set<string>();

/**
 * A value laid out like JSON, a line at a time, so that the guard reads no more than is shown. Each key and string
 * passes the screen whole, except the keys in `fields`, which are the relay's own words.
 */
export function* indented(value: Json, screen: Screen, fields = NONE): Generator<SafeLabel> {
  let quarantines = screen.quarantines;

  function line(text: Safe): SafeLabel {
    const trust = screen.quarantines > quarantines ? 'quarantined' : 'untrusted';
    quarantines = screen.quarantines;
    return { value: text, trust };
  }

  function* walk(
    node: Json,
    indent: Safe,
    name: Safe,
    comma: Safe,
    ownKeys: Set<string>,
  ): Generator<SafeLabel> {
    if (typeof node !== 'object' || node === null) {
      const shown = typeof node === 'string' ? quote(screen.text(node).value) : screen.data(node);
      return yield line(own`${indent}${name}${shown}${comma}`);
    }
    const isList = Array.isArray(node);
    const [open, close] = isList ? (['[', ']'] as const) : (['{', '}'] as const);
    const entries = Object.entries(node).filter(([, entry]) => entry !== undefined);
    if (entries.length === 0) return yield line(own`${indent}${name}${open}${close}${comma}`);
    // A sentence can be sent as a list of its words, which `data` guards together.
    const isFlat = entries.every(([, entry]) => typeof entry !== 'object' || entry === null);
    if (isFlat && entries.some(([key]) => !ownKeys.has(key)) && screen.data(node) === REDACTED)
      return yield line(own`${indent}${name}${quote(REDACTED)}${comma}`);

    yield line(own`${indent}${name}${open}`);
    for (const [index, [key, entry]] of entries.entries()) {
      const label = isList
        ? own``
        : own`${quote(ownKeys.has(key) ? identifier(key) : screen.text(key).value)}: `;
      yield* walk(
        entry,
        own`${indent}  `,
        label,
        index < entries.length - 1 ? own`,` : own``,
        SENDERS.has(key) ? NONE : ownKeys,
      );
    }
    yield line(own`${indent}${close}${comma}`);
  }

  yield* walk(value, own``, own``, own``, fields);
}

export function joinLines(lines: SafeLabel[]): SafeLabel {
  return {
    value: join(
      lines.map(({ value }) => value),
      '\n',
    ),
    trust: lines.some(({ trust }) => trust === 'quarantined') ? 'quarantined' : 'untrusted',
  };
}
