// Turns an obfuscated stack back into the one that the source would have given.
import { storable, whole } from '../../event/loose.ts';
import type { EventFrame } from '../../event/model.ts';
import type { FindClasses, InlineStack, MappedClass, Method } from './mapping.ts';

/** One frame of the original stack. */
interface Call {
  owner: string;
  /** Null when the mapping has only the class. */
  name: string | null;
  line: number | null;
  synthesized: boolean;
}

interface Retraced {
  frame: EventFrame;
  /** Left out for a frame that the mapping does not know. */
  found?: { listedUnder: MappedClass; calls: Call[] };
}

const MOST_INLINED = 64;
const MOST_ALTERNATIVES = 3;
const NAME_LENGTH = 1024;
export const SOURCE_FILE = /^([\w$.-]+)\.(java|kt|kts|scala|groovy)$/;

/** Whether a frame is the JVM's and still as it was sent. A JavaScript frame has a column, and a native one an address. */
export function isUntouchedJvmFrame(frame: EventFrame): frame is EventFrame & { module: string } {
  return frame.module !== undefined && frame.column === null && !frame.address && !frame.raw;
}

/** Retraces stacks, each innermost first. `thrown` is the original class of a stack's exception. */
export async function retraceStacks(
  stacks: { frames: EventFrame[]; thrown: string | null }[],
  find: FindClasses,
): Promise<EventFrame[][]> {
  const sent = stacks.flatMap(({ frames }) => frames.filter(isUntouchedJvmFrame));
  const classes = await find(
    'obfuscated',
    sent.map(({ module }) => module),
  );
  const retraced = stacks.map(({ frames, thrown }) => retraceStack(frames, thrown, classes));
  const calls = retraced.flat().flatMap(({ found }) => found?.calls ?? []);
  const owners = await find(
    'original',
    calls.map(({ owner }) => owner),
  );

  return retraced.map((stack) => {
    const framesOf = (dropSynthesized: boolean) =>
      stack.flatMap(({ frame, found }) =>
        found
          ? found.calls
              .map((call) => ({
                ...call,
                synthesized: call.synthesized || owners.get(call.owner)?.synthesized === true,
              }))
              // Without a line, a synthesized method may stand for real code that was inlined into it.
              .filter(({ synthesized }) => !(dropSynthesized && synthesized && frame.line !== null))
              .map((call) => toFrame(frame, call, owners.get(call.owner), found.listedUnder))
          : frame,
      );
    const real = framesOf(true);
    return real.length > 0 ? real : framesOf(false);
  });
}

function retraceStack(
  frames: EventFrame[],
  thrown: string | null,
  classes: Map<string, MappedClass>,
): Retraced[] {
  const retraced: Retraced[] = [];
  let outlineLine: number | null = null;

  for (const frame of frames) {
    const mapped = isUntouchedJvmFrame(frame) ? classes.get(frame.module) : undefined;
    const methods = mapped?.methods(frame.function ?? '') ?? [];
    let { line } = frame;
    if (outlineLine !== null)
      line = whole(stacksAt(methods, line)[0]?.outlinePositions?.[outlineLine]) ?? line;
    const fitting = stacksAt(methods, line);
    const [stack] = fitting;

    outlineLine = stack?.outline ? (line ?? 0) : null;
    if (stack?.outline) continue;
    if (!mapped) {
      retraced.push({ frame });
      continue;
    }

    const rewrites = retraced.length === 0 && fitting.length === 1 ? (stack?.rewrites ?? []) : [];
    const dropped = rewrites
      .filter((rewrite) => rewrite.thrown.every((name) => name === thrown))
      .reduce((sum, { innerFrames }) => sum + innerFrames, 0);
    const calls = callsOf(fitting, line) ?? [
      { owner: mapped.original, name: null, line, synthesized: false },
    ];
    retraced.push({
      frame,
      found: { listedUnder: mapped, calls: calls.slice(dropped, dropped + MOST_INLINED) },
    });
  }
  return retraced;
}

/** What a line of a method may stand for. More than one answer means that it is ambiguous. */
function stacksAt(stacks: InlineStack[], line: number | null): InlineStack[] {
  const unranged = stacks.filter(({ range }) => !range);
  if (unranged.length === stacks.length || (line === null && unranged.length > 0)) return unranged;

  // Normalization reads line 0 as no line, and a range may start at 0.
  const around = stacks.filter(({ range }) => range && range[0] <= (line ?? 0) && (line ?? 0) <= range[1]);
  if (around.length === 0) return line === null ? stacks : [];
  // A lambda's or an overload's lines may lie within those of a longer method of the same obfuscated name.
  const width = ({ range }: InlineStack): number => (range ? range[1] - range[0] : 0);
  const narrowest = around.reduce((least, stack) => Math.min(least, width(stack)), Number.POSITIVE_INFINITY);
  return around.filter((stack) => width(stack) === narrowest);
}

function callsOf(stacks: InlineStack[], line: number | null): Call[] | undefined {
  const options = stacks.map(({ methods, range }) =>
    methods.map((method) => ({ ...method, line: originalLine(method, range, line) })),
  );
  if (options.length < 2) return options[0];

  // Of several, only the outermost methods can be told: one of them was running.
  const outermost = options.flatMap((calls) => calls.at(-1) ?? []);
  const real = outermost.filter(({ synthesized }) => !synthesized);
  const [first, ...others] = real.length > 0 ? real : outermost;
  if (!first) return undefined;
  const names = [...new Set([first, ...others].map(({ name }) => name))];
  if (names.length > MOST_ALTERNATIVES || others.some(({ owner }) => owner !== first.owner)) return undefined;
  return [
    {
      ...first,
      name: names.join('|'),
      line: others.every(({ line }) => line === first.line) ? first.line : null,
    },
  ];
}

function originalLine(
  { originalLines }: Method,
  range: InlineStack['range'],
  line: number | null,
): number | null {
  if (!originalLines) return line;
  const [first, last] = originalLines;
  if (first === last) return first || null;
  return range && (line ?? 0) >= range[0] ? first + (line ?? 0) - range[0] || null : null;
}

function toFrame(
  sent: EventFrame,
  call: Call,
  owner: MappedClass | undefined,
  listedUnder: MappedClass,
): EventFrame {
  const { locals, unresolved: _, ...raw } = sent;
  const name = storable(owner?.sourceFile ?? guessFile(call.owner, listedUnder, sent), NAME_LENGTH);
  return {
    path: name,
    file: storable([...call.owner.split('.').slice(0, -1), name].join('/'), NAME_LENGTH),
    function: call.name === null ? sent.function : storable(call.name, NAME_LENGTH),
    line: call.line,
    column: null,
    inApp: sent.inApp,
    statedInApp: call.owner === sent.module ? sent.statedInApp : undefined,
    module: storable(call.owner, NAME_LENGTH),
    runtime: call.synthesized || undefined,
    locals,
    symbolicated: call.name !== null || undefined,
    raw,
  };
}

/** A class is usually in a file named for its outermost class. The sent name is often a placeholder, like `SourceFile`. */
function guessFile(className: string, listedUnder: MappedClass, sent: EventFrame): string {
  const simple = className.slice(className.lastIndexOf('.') + 1);
  const outermost = /^[^$]{2,}|^\w(?=\$|$)/.exec(simple)?.[0] ?? simple;
  if (/.Kt$/.test(outermost)) return `${outermost.slice(0, -2)}.kt`;
  const [, sentStem, sentKind] = SOURCE_FILE.exec(sent.path ?? '') ?? [];
  const kind = sentStem === outermost ? sentKind : SOURCE_FILE.exec(listedUnder.sourceFile ?? '')?.[2];
  return `${outermost}.${kind ?? 'java'}`;
}
