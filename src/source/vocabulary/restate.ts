// Makes the event that the strict view reads. The relay names its places, and puts its keys in the source's order.
import type { Data, Json } from '../../../essence/model/facts.ts';
import type { Check } from '../../../essence/model/scene.ts';
import { faultFrame, isMinified } from '../../../essence/model/stack.ts';
import { catalogue } from '../../../essence/strict/catalogue/index.ts';
import { CONVENTIONAL_KEYS } from '../../../essence/strict/conventions.ts';
import { isProjectSource } from '../../../essence/strict/files.ts';
import { knownEntries } from '../../../essence/strict/values.ts';
import { has } from '../../../essence/strict/vocabulary.ts';
import type { ErrorEvent, EventFrame } from '../../event/model.ts';
import { declares, functionAt } from '../code/functions.ts';
import { heldName } from '../git/functions.ts';
import { parseSource, showable, sourceAt } from '../git/source.ts';
import { findPlaces, type Place, type Shelf } from './places.ts';
import { framesWithKeys, sceneOf } from './scene.ts';

/** What the repository is read at, or why it is not. */
export type Basis = Extract<Check, 'release' | 'head' | 'unfetched' | 'upload' | 'unreadable' | 'no-source'>;

const MOST_FRAMES = 40;
/** Earlier ones show no local key, or a sender could order those by breadcrumb. */
const BREADCRUMBS_WITH_KEYS = 3;
const PACKAGE =
  /(?:^|\/)(?:node_modules|(?:site|dist)-packages|gems|vendor)\/(?!.*\/node_modules\/)((?:@[^/]+\/)?[^/@]+?)(?:-\d[^/]*)?\//;
const COMPILED = /(?:^|\/)(?:dist|build|out|\.next|_next|assets|static|chunks)\/.*\.[cm]?js$/;

export async function restate(event: ErrorEvent, shelf: Shelf, basis: Basis): Promise<ErrorEvent> {
  const stacks = [...event.exceptions, ...event.threads];
  const all = stacks.flatMap(({ frames }) => frames).filter(({ runtime }) => !runtime);
  const withKeys = framesWithKeys(event);
  const faults = event.exceptions.slice(0, 5).flatMap((exception) => faultFrame(exception) ?? []);
  const nearest = new Set([...withKeys, ...faults, ...all.filter(({ inApp }) => inApp), ...all]);
  const places = await findPlaces(
    [...nearest].filter(({ file }) => file !== null).slice(0, MOST_FRAMES),
    shelf,
  );
  const around = await sceneOf(event, places, shelf);

  const known = (data: Data, keys = around.keys): Data => Object.fromEntries(knownEntries(data, keys));
  function restack<T extends { frames: EventFrame[] }>(owner: T): T {
    const frames = owner.frames.map((frame) => ({
      ...restateFrame(frame, places.get(frame), shelf),
      locals: frame.locals && known(frame.locals, withKeys.includes(frame) ? around.keys : []),
    }));
    return { ...owner, frames: fold(frames) };
  }
  const [reported, ...linked] = event.exceptions;
  const exceptions: ErrorEvent['exceptions'] = [restack(reported), ...linked.map(restack)];
  const threads = event.threads.map(restack);
  const named = [...exceptions, ...threads].flatMap(({ frames }) =>
    frames.flatMap((frame) => [frame.file, frame.function]),
  );

  const { request, breadcrumbs } = event;
  const fault = faultFrame(reported);
  return {
    ...event,
    exceptions,
    threads,
    extra: known(event.extra),
    contexts: known(event.contexts),
    user: known(event.user),
    tags: conventionalLast(event.tags),
    request: request && {
      ...request,
      headers: request.headers && known(inLowerCase(request.headers), around.keys),
    },
    breadcrumbs: breadcrumbs.map((crumb, index) => ({
      ...crumb,
      data:
        crumb.data &&
        known(crumb.data, [
          ...(index < breadcrumbs.length - BREADCRUMBS_WITH_KEYS ? [] : around.keys),
          'from',
          'to',
        ]),
    })),
    scene: {
      ...around,
      check: checkOf(fault, fault && places.get(fault), basis),
      places: [...new Set(named)].filter((name) => name !== null),
    },
  };
}

/** It keeps nothing that the sender wrote but numbers. */
function restateFrame(sent: EventFrame, place: Place | undefined, shelf: Shelf): EventFrame {
  const { line, column, inApp, runtime, unmapped, unresolved, symbolicated } = sent;
  const address = sent.address && { ...sent.address, image: null };
  const bare = {
    path: null,
    file: null,
    function: null,
    line,
    column,
    inApp,
    runtime,
    unmapped,
    unresolved,
    address,
  };
  if (!place) {
    const isBuiltIn = sent.function?.includes('.') && has(catalogue(), 'name', sent.function);
    if (inApp || unmapped || unresolved) return bare;
    return {
      ...bare,
      file: packageOf(sent, shelf),
      function: isBuiltIn ? sent.function : null,
      line: null,
      column: null,
      address: undefined,
    };
  }

  const { path, text } = place.file;
  if (!isProjectSource(path)) return { ...bare, file: path };
  const lines = text.split('\n');
  const source =
    place.line === null ? undefined : sourceAt(showable(parseSource(`${text}\n`), path), place.line);
  const stated = sent.function?.match(/[\p{L}_$][\p{L}\p{N}_$]*/gu)?.at(-1);
  const declared =
    place.line === null
      ? stated && declares(lines, stated, path) && stated
      : functionAt(lines, place.line - 1, path).name;
  return {
    ...bare,
    file: path,
    function: (symbolicated && inApp && place.from === 'upload' && sent.function) || declared || null,
    line: place.compiled ? null : place.line,
    column: place.compiled || place.line === null ? null : column,
    compiled: place.compiled,
    source,
    verified: source && true,
    symbolicated,
  };
}

/** The package that a library's frame is in, if the project depends on it or the catalogue has it. */
function packageOf({ file, path, module }: EventFrame, { vocabulary }: Shelf): string {
  const names = [
    PACKAGE.exec(path ?? '')?.[1],
    PACKAGE.exec(file ?? '')?.[1],
    file?.split('/')[0],
    module?.split('.')[0],
  ];
  const dotted = (module ?? '').split(/(?=[./])/).slice(0, 5);
  const prefixes = dotted.map((_, count) => dotted.slice(0, dotted.length - count).join(''));
  const isKnown = (name: string): boolean =>
    [vocabulary, catalogue()].some((table) => has(table, 'dependency', name));
  return [...names, ...prefixes].find((name) => name && isKnown(name)) ?? '<library>';
}

/** Neighbouring frames of one library become one. */
function fold(frames: EventFrame[]): EventFrame[] {
  const folded: EventFrame[] = [];
  const isFoldable = (frame: EventFrame): boolean =>
    !frame.inApp && frame.file !== null && frame.line === null;
  for (const frame of frames) {
    const last = folded.at(-1);
    if (!last || !isFoldable(last) || !isFoldable(frame) || last.file !== frame.file) {
      folded.push(frame);
      continue;
    }
    const count = (last.folded ?? 1) + 1;
    const runtime = last.runtime && frame.runtime;
    folded[folded.length - 1] = {
      ...last,
      folded: count,
      function: `(${count}-frames)`,
      runtime,
      locals: undefined,
    };
  }
  return folded;
}

function checkOf(fault: EventFrame | undefined, place: Place | undefined, basis: Basis): Check {
  if (fault && place) {
    const { file, from, line, differs } = place;
    if (!isProjectSource(file.path)) return 'test';
    if (from === 'upload') return file.text === '' && basis === 'no-source' ? basis : 'upload';
    if (differs && basis === 'unfetched') return 'behind';
    if (differs) return basis === 'release' ? 'contradicted' : 'moved';
    if (line === null) return file.text === '' ? 'unreadable' : 'compiled';
    // An event that quotes the line has shown more than a name can.
    const isNamed =
      fault.source ||
      fault.symbolicated ||
      !fault.function ||
      heldName(fault.function, parseSource(file.text), file.path);
    return isNamed ? basis : 'misnamed';
  }
  if (fault && (fault.unmapped || fault.unresolved || isMinified(fault))) return 'compiled';
  if (basis === 'no-source' || basis === 'unreadable') return basis;
  if (!fault) return 'no-stack';
  if (!fault.inApp) return 'library';
  if (basis === 'unfetched') return 'behind';
  return COMPILED.test(fault.path ?? fault.file ?? '') ? 'compiled' : 'absent';
}

function inLowerCase(headers: Data): Data {
  return Object.fromEntries(Object.entries(headers).map(([name, value]) => [name.toLowerCase(), value]));
}

/** A tag's name may be one of the answer's words, so none is dropped. */
function conventionalLast(tags: Data): Data {
  const rank = ([key]: [string, Json]): number => CONVENTIONAL_KEYS.indexOf(key);
  return Object.fromEntries(Object.entries(tags).sort((a, b) => rank(a) - rank(b)));
}
