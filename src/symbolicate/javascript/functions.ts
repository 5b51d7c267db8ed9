import { type AnyNode, type Options, Parser } from 'acorn';

/** A place in the generated script. Both count from 0. */
export interface Point {
  line: number;
  column: number;
}

export interface GeneratedFunction {
  start: Point;
  /** The name that it is declared or stored under. A minifier renames bindings, and leaves properties alone. */
  name?: Point & { text: string; isProperty: boolean };
}

export interface FunctionIndex {
  count: number;
  /** Innermost first. */
  around(point: Point): GeneratedFunction[];
  /** For the bracket that calls a function where it stands, the nearest point in the caller's own code. */
  callerOf(point: Point): Point | undefined;
}

interface Span {
  start: number;
  end: number;
  name?: { start: number; text: string; isProperty: boolean };
  /** When it is called where it stands: where that call's arguments start, and whether it has any. */
  call?: { start: number; hasArguments: boolean };
}

const FUNCTIONS = ['FunctionDeclaration', 'FunctionExpression', 'ArrowFunctionExpression'];

/** Finds the functions of a script. Nothing when it is not JavaScript, as with Hermes bytecode. */
export function indexFunctions(script: string): FunctionIndex | undefined {
  const spans = findSpans(script);
  return spans && createIndex(spans, lineStartsOf(script));
}

/** Kept apart from the parse, so that the index does not hold on to the syntax tree. */
function createIndex(spans: Span[], lineStarts: number[]): FunctionIndex {
  function pointAt(offset: number): Point {
    const line = lineStarts.findLastIndex((start) => start <= offset);
    return { line, column: offset - (lineStarts[line] ?? 0) };
  }
  const offsetOf = ({ line, column }: Point): number => (lineStarts[line] ?? Infinity) + column;
  return {
    count: spans.length,
    callerOf(point) {
      const offset = offsetOf(point);
      const span = spans.find(({ end, call }) => call && end <= offset && offset < call.start);
      return span?.call && pointAt(span.call.hasArguments ? span.call.start : Math.max(span.start - 1, 0));
    },
    around(point) {
      const offset = offsetOf(point);
      return spans
        .filter(({ start, end }) => start <= offset && offset < end)
        .sort((a, b) => b.start - a.start)
        .map(({ start, name }) => ({
          start: pointAt(start),
          name: name && { ...name, ...pointAt(name.start) },
        }));
    },
  };
}

/** Loose enough to take a module and a CommonJS file alike. */
const OPTIONS: Options = {
  ecmaVersion: 'latest',
  allowImportExportEverywhere: true,
  allowAwaitOutsideFunction: true,
  allowReturnOutsideFunction: true,
};

/** The method that Acorn's plugins override to see each node as it is completed. Its types leave it out. */
const Extensible = Parser as unknown as new (
  options: Options,
  input: string,
) => {
  parse(): AnyNode;
  finishNode(node: AnyNode, type: string): AnyNode;
};

/** A whole syntax tree takes some thirty times its script, so each block is emptied as soon as it has been searched. */
function findSpans(script: string): Span[] | undefined {
  const spans: Span[] = [];
  class Searching extends Extensible {
    override finishNode(node: AnyNode, type: string): AnyNode {
      super.finishNode(node, type);
      if (node.type === 'BlockStatement' || node.type === 'Program') {
        addSpans(node, spans);
        node.body = [];
      }
      return node;
    }
  }
  try {
    new Searching(OPTIONS, script).parse();
    return spans;
  } catch {
    return undefined;
  }
}

function lineStartsOf(script: string): number[] {
  const breaks = script.matchAll(/\r\n|[\n\r\u2028\u2029]/g);
  return [0, ...Array.from(breaks, (found) => found.index + found[0].length)];
}

/** Walks with a list of its own, since minified code nests deeper than the call stack goes. */
function addSpans(block: AnyNode, spans: Span[]): void {
  const pending = [block];
  for (let parent = pending.pop(); parent; parent = pending.pop()) {
    for (const value of Object.values(parent)) {
      for (const node of Array.isArray(value) ? value : [value]) {
        if (!isNode(node)) continue;
        pending.push(node);
        if (FUNCTIONS.includes(node.type)) spans.push(spanOf(node, parent));
      }
    }
  }
}

function isNode(value: unknown): value is AnyNode {
  return typeof value === 'object' && value !== null && 'type' in value;
}

function spanOf(node: AnyNode, parent: AnyNode): Span {
  const isMethod =
    parent.type === 'MethodDefinition' ||
    (parent.type === 'Property' && (parent.method || parent.kind !== 'init'));
  const [named, isProperty] = 'id' in node && node.id ? [node.id, false] : holderOf(parent);
  const mark = named?.type === 'PrivateIdentifier' ? '#' : '';
  const text = named && 'name' in named ? mark + named.name : undefined;
  return {
    start: isMethod ? parent.start : node.start,
    end: node.end,
    name: named && text ? { start: named.start, text, isProperty } : undefined,
    call:
      parent.type === 'CallExpression' && parent.callee === node
        ? { start: parent.arguments[0]?.start ?? parent.end, hasArguments: parent.arguments.length > 0 }
        : undefined,
  };
}

/** What a function without a name of its own is stored in, and whether that is a property. */
function holderOf(parent: AnyNode): [AnyNode | undefined, boolean] {
  if ('key' in parent && 'computed' in parent) return [parent.computed ? undefined : parent.key, true];
  if (parent.type === 'VariableDeclarator') return [parent.id, false];
  if (parent.type !== 'AssignmentExpression' && parent.type !== 'AssignmentPattern')
    return [undefined, false];
  const { left } = parent;
  return left.type === 'MemberExpression' ? [left.computed ? undefined : left.property, true] : [left, false];
}
