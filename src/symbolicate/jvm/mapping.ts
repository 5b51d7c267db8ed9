// The format of ProGuard's and R8's mappings. A line that cannot be read is skipped, as their own tools do.
import { type ClassNames, readClassLine } from '../../artifacts/debug-files/mapping-index.ts';
import { array, type Loose, object, text, whole } from '../../event/loose.ts';

export interface MappedClass extends ClassNames {
  sourceFile: string | null;
  /** Whether the compiler made it. */
  synthesized: boolean;
  /** The methods that have this obfuscated name, in the mapping's order. */
  methods(name: string): InlineStack[];
  /** The original names of the fields that have this obfuscated name. */
  fields(name: string): string[];
}

/** Finds classes by one of their names. Those that are not in the mapping are left out. */
export type FindClasses = (kind: keyof ClassNames, names: string[]) => Promise<Map<string, MappedClass>>;

export interface Method {
  /** The original class, which for inlined code may be another than the one that it is listed under. */
  owner: string;
  name: string;
  /** Null when the lines were not renumbered. */
  originalLines: [first: number, last: number] | null;
  synthesized: boolean;
}

/** What one range of obfuscated lines stands for. */
export interface InlineStack {
  range: [first: number, last: number] | null;
  /** Innermost first. */
  methods: Method[];
  /** Whether it is code that R8 cut out of several methods to share it. */
  outline: boolean;
  /** Where it calls an outline: the line to look up here for each line of the outline. */
  outlinePositions: Loose | undefined;
  /** Frames to drop when the exception is of a class, as for a null check that inlining put in. */
  rewrites: { thrown: string[]; innerFrames: number }[];
}

/** A line of a class, with what stands before its arrow. */
interface Member {
  left: string;
  start: number;
  end: number;
}

const ARROW = ' -> ';
/** `[a:b:]type [class.]name(arguments)[:c[:d]]` */
const METHOD = /^(?:(\d{1,9}):(\d{1,9}):)?[^\s(]+ +([^(]{1,1000})(\([^)]*\))(?::(\d{1,9})(?::(\d{1,9}))?)?$/;
const FIELD = /^[^\s(#]+ +([^\s(]{1,1000})$/;
const R8 = 'com.android.tools.r8.';
const NAME_LENGTH = 1000;
/** The longest real comments list an outline's positions, in a few hundred characters. */
const COMMENT_LENGTH = 16 * 1024;

/** A class of a block, which is some whole classes and ends with a line break. */
export function findClass(block: string, kind: keyof ClassNames, name: string): MappedClass | undefined {
  for (const line of linesWith(block, kind === 'original' ? `${name} -> ` : ` -> ${name}:`)) {
    const names = readClassLine(block.slice(line.start, line.end));
    if (names?.[kind] === name) return readClass(names, block.slice(line.end, endOfClass(block, line.end)));
  }
  return undefined;
}

function readClass(names: ClassNames, body: string): MappedClass {
  const { comments } = commentsAt(body, 0);
  const sourceFile = text(comments.find(({ id }) => id === 'sourceFile')?.fileName, NAME_LENGTH);
  const parsed = new Map<string, InlineStack[]>();
  let members: Map<string, Member[]> | undefined;
  const named = (name: string): Member[] => {
    members ??= membersOf(body);
    return members.get(name) ?? [];
  };
  return {
    ...names,
    sourceFile: sourceFile === 'R8$$SyntheticClass' ? null : sourceFile,
    synthesized: comments.some(({ id }) => id === `${R8}synthesized`),
    methods(name) {
      const stacks = parsed.get(name) ?? readStacks(body, names.original, named(name));
      if (stacks.length > 0) parsed.set(name, stacks);
      return stacks;
    },
    fields: (name) => named(name).flatMap(({ left }) => FIELD.exec(left)?.[1]?.split('.').at(-1) ?? []),
  };
}

function readStacks(body: string, className: string, members: Member[]): InlineStack[] {
  const stacks: InlineStack[] = [];
  // R8 marks a method once, however many ranges it has.
  const [synthesized, outlines] = [new Set<string>(), new Set<string>()];
  const listed: { signature: string; method: Method; stack: InlineStack }[] = [];
  let previousEnd = -1;

  for (const { left, start, end } of members) {
    const [, a, b, qualified, parameters, c, d = c] = METHOD.exec(left) ?? [];
    if (!qualified) continue;
    const dot = qualified.lastIndexOf('.');
    const method: Method = {
      owner: dot < 0 ? className : qualified.slice(0, dot),
      name: qualified.slice(dot + 1),
      originalLines: c ? [Number(c), Number(d)] : null,
      synthesized: false,
    };
    const range: InlineStack['range'] = a ? [Number(a), Number(b)] : null;

    let stack = stacks.at(-1);
    // Two methods that merely share their source lines are not renumbered, and inlined ones are.
    const inlined = range && start === previousEnd && (c || stack?.methods.at(-1)?.originalLines);
    if (!stack || !inlined || String(stack.range) !== String(range)) {
      stack = { range, methods: [], outline: false, outlinePositions: undefined, rewrites: [] };
      stacks.push(stack);
    }
    stack.methods.push(method);

    const signature = qualified + parameters;
    listed.push({ signature, method, stack });
    const after = commentsAt(body, end);
    previousEnd = after.end;
    for (const comment of after.comments) {
      if (comment.id === `${R8}synthesized`) synthesized.add(signature);
      if (comment.id === `${R8}outline`) outlines.add(signature);
      if (comment.id === `${R8}outlineCallsite`) stack.outlinePositions = object(comment.positions);
      if (comment.id === `${R8}rewriteFrame`) stack.rewrites.push(readRewrite(comment));
    }
  }

  for (const { signature, method, stack } of listed) {
    method.synthesized = synthesized.has(signature);
    stack.outline ||= outlines.has(signature) && method === stack.methods.at(-1);
  }
  return stacks;
}

/** A condition that is not understood names no class, and so never holds. */
function readRewrite({ conditions, actions }: Loose): InlineStack['rewrites'][number] {
  const argument = (pattern: RegExp, call: unknown): string => pattern.exec(text(call) ?? '')?.[1] ?? '';
  return {
    thrown: array(conditions).map((call) => argument(/^throws\(L(.+);\)$/, call).replaceAll('/', '.')),
    innerFrames: array(actions)
      .map((call) => whole(argument(/^removeInnerFrames\((\d+)\)$/, call)) ?? 0)
      .reduce((sum, count) => sum + count, 0),
  };
}

/** A class's methods and fields, by their obfuscated names. */
function membersOf(body: string): Map<string, Member[]> {
  const members = new Map<string, Member[]>();
  for (const { start, end } of linesWith(body, ARROW)) {
    const line = body.slice(start, end).trim();
    const arrow = line.lastIndexOf(ARROW);
    const [name, member] = [line.slice(arrow + ARROW.length), { left: line.slice(0, arrow), start, end }];
    if (arrow > 0 && !members.get(name)?.push(member)) members.set(name, [member]);
  }
  return members;
}

/** `end` is past the line's break. */
function* linesWith(lines: string, wanted: string): Generator<{ start: number; end: number }> {
  for (let at = lines.indexOf(wanted), end = 0; at >= 0; at = lines.indexOf(wanted, end)) {
    end = lines.indexOf('\n', at) + 1 || lines.length;
    yield { start: lines.lastIndexOf('\n', at) + 1, end };
  }
}

function endOfClass(block: string, from: number): number {
  const colon = /:[ \t\r]*\n/g;
  colon.lastIndex = from;
  for (let found = colon.exec(block); found; found = colon.exec(block)) {
    const start = block.lastIndexOf('\n', found.index) + 1;
    if (readClassLine(block.slice(start, colon.lastIndex))) return start;
  }
  return block.length;
}

/** The JSON in the comments that start at a position, and where they end. Each is about the line above them. */
function commentsAt(body: string, start: number): { comments: Loose[]; end: number } {
  const pattern = /[ \t\r]*(?:#([^\n]*))?\n/y;
  const comments: Loose[] = [];
  let end = start;
  pattern.lastIndex = start;
  for (let found = pattern.exec(body); found; found = pattern.exec(body)) {
    end = pattern.lastIndex;
    const comment = found[1]?.includes('{') && readComment(found[1].slice(0, COMMENT_LENGTH));
    if (comment) comments.push(comment);
  }
  return { comments, end };
}

/** R8 reads JSON leniently, and its own examples have single quotes, and keys with none. */
function readComment(comment: string): Loose | undefined {
  const json = comment.replace(
    /"(?:[^"\\]|\\.)*"|'([^'"]*)'|\b([a-z]\w{0,40})(?= *:)/gi,
    (quoted, single, bare) => ((single ?? bare) === undefined ? quoted : `"${single ?? bare}"`),
  );
  try {
    return object(JSON.parse(json));
  } catch {
    return undefined;
  }
}
