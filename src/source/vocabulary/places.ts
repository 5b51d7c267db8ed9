// Finds an event's frames in the project's source: in what was uploaded for its build, or in the repository.
import type { PathMapping } from '../../../api/projects.ts';
import { isMinified } from '../../../essence/model/stack.ts';
import { isProjectSource } from '../../../essence/strict/files.ts';
import { withoutComments } from '../../../essence/strict/lexer.ts';
import type { Table } from '../../../essence/strict/table.ts';
import { uploadedPaths, uploadedTexts } from '../../../essence/strict/vocabulary.ts';
import type { EventFrame } from '../../event/model.ts';
import { importedBy } from '../code/imports.ts';
import type { Checkout } from '../git/checkout.ts';
import { locateFrames } from '../git/frames.ts';
import { readObjects } from '../git/objects.ts';
import type { Revision } from '../git/revision.ts';
import { findLine, parseSource, type SourceFile } from '../git/source.ts';
import { readTree } from '../git/tree.ts';

/** Where a project's source can be read. */
export interface Shelf {
  repository?: { checkout: Checkout; revision: Revision; pathMappings: PathMapping[] };
  /** It has the sources of the uploaded maps. */
  vocabulary: Table;
}

/** A file without its comments. */
export interface Text {
  path: string;
  text: string;
}

export interface Place {
  file: Text;
  from: 'upload' | 'repository';
  /** Null where the file does not have the frame's line. */
  line: number | null;
  /** The event quotes a line that the file does not have. */
  differs: boolean;
  /** The frame ran in a file that was compiled from this one, so its line was found by text alone. */
  compiled?: true;
}

const MOST_IMPORTED = 40;

const texts = new WeakMap<SourceFile, Text>();

export async function findPlaces(frames: EventFrame[], shelf: Shelf): Promise<Map<EventFrame, Place>> {
  const { repository, vocabulary } = shelf;
  const located =
    repository &&
    (await locateFrames(repository.checkout, repository.revision, frames, repository.pathMappings));
  const contents = await readTracked(
    [...(located?.values() ?? [])].map(({ path }) => path),
    shelf,
  );
  const places = new Map<EventFrame, Place>();
  for (const frame of frames) {
    const found = located?.get(frame);
    const content = found && contents.get(found.path);
    const path = found?.frame.file ?? frame.file ?? '';
    const differs = !!content && quotesAnotherLine(frame, path, content);
    const isBuilt = frame.symbolicated && frame.inApp;
    const uploaded = isBuilt && frame.verified ? uploadedText(frame, vocabulary) : undefined;

    if (
      uploaded === undefined &&
      found &&
      (!isBuilt || !frame.verified || (found.line === frame.line && !differs))
    )
      places.set(frame, {
        file: textOf(content, path),
        from: 'repository',
        line: differs ? null : found.line,
        differs,
        compiled: found.frame.compiled,
      });
    else if (isBuilt) {
      const text = uploaded ?? (frame.verified ? excerptOf(frame) : '');
      places.set(frame, { file: { path, text }, from: 'upload', line: frame.line, differs: false });
    }
  }
  return places;
}

/** The files that these import. */
export async function readImported(files: Text[], shelf: Shelf): Promise<Text[]> {
  const { repository, vocabulary } = shelf;
  const prefix = repository?.checkout.prefix ?? '';
  const tracked = (await trackedFiles(shelf)).map(({ path }) => prefix + path).filter(isProjectSource);
  const paths = importedBy(files, [...tracked, ...uploadedPaths(vocabulary)]).slice(0, MOST_IMPORTED);
  const contents = await readTracked(
    paths.map((path) => path.slice(prefix.length)),
    shelf,
  );
  return paths.flatMap((path) => [
    textOf(contents.get(path.slice(prefix.length)), path),
    ...uploadedTexts(vocabulary, path)
      .slice(0, 3)
      .map((text) => ({ path, text })),
  ]);
}

async function trackedFiles({ repository }: Shelf) {
  return repository
    ? [...(await readTree(repository.checkout, repository.revision.sha)).values()].flat()
    : [];
}

async function readTracked(paths: string[], shelf: Shelf): Promise<Map<string, SourceFile | undefined>> {
  if (!shelf.repository || paths.length === 0) return new Map();
  const wanted = new Set(paths);
  const files = (await trackedFiles(shelf)).filter(({ path }) => wanted.has(path));
  const contents = await readObjects(
    shelf.repository.checkout,
    files.map(({ blob }) => blob),
    parseSource,
  );
  return new Map(files.map(({ path, blob }) => [path, contents.get(blob)]));
}

function textOf(content: SourceFile | undefined, path: string): Text {
  const known = content && texts.get(content);
  if (known?.path === path) return known;
  const file = { path, text: withoutComments(content?.lines.join('\n') ?? '', path) };
  if (content) texts.set(content, file);
  return file;
}

/** A compiled file's lines are not its source's, so they contradict nothing. */
function quotesAnotherLine(frame: EventFrame, path: string, content: SourceFile): boolean {
  const { source, line, file } = frame;
  const isSameKind = file?.split('.').at(-1) === path.split('.').at(-1);
  if (line === null || !isSameKind || isMinified(frame) || frame.unresolved) return false;
  return source ? findLine(content, source, line) === undefined : line > content.lines.length;
}

/** Of the uploaded versions of a frame's file, one that has the lines which its map gave. */
function uploadedText({ file, line, source }: EventFrame, vocabulary: Table): string | undefined {
  if (file === null || line === null || !source) return undefined;
  const first = line - 1 - source.before.length;
  const mapped = [...source.before, source.line, ...source.after];
  return uploadedTexts(vocabulary, file).find((text) => {
    const lines = text.split('\n').slice(first, first + mapped.length);
    const agrees = (own: string, at: number): boolean =>
      !!mapped[at]?.includes(own.trim()) || !!mapped[at]?.includes('[Filtered]');
    return lines[source.before.length]?.trim() && lines.every(agrees);
  });
}

/** A file of which only the frame's lines are known. They may begin inside a comment. */
function excerptOf({ file, line, source }: EventFrame): string {
  if (line === null || !source) return '';
  const text = [...source.before, source.line, ...source.after].join('\n');
  const opening = /^(?:(?!\/\*)[\s\S])*?\*\/(?:\s|\}|$)/.test(text) ? '/*' : '';
  return (
    '\n'.repeat(Math.max(0, line - 1 - source.before.length)) + withoutComments(opening + text, file ?? '')
  );
}
