import { readdirSync } from 'node:fs';
import { basename, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { DEBUG_FILES, placesOf, readCase, stackOf, uploadWithCli } from '../../support/debug-files.ts';
import { debugFilesDir, llvm, postgresUrl } from '../../support/optional.ts';
import { useRelay } from '../../support/relay.ts';

const foldersIn = (parent, pattern) =>
  readdirSync(parent)
    .filter((name) => pattern.test(name))
    .map((name) => join(parent, name));
const own = foldersIn(DEBUG_FILES, /-shop$/);

function givesItsFrames(database, folders, orders) {
  const relay = useRelay(database);
  for (const [folder, order] of folders.flatMap((folder) => orders.map((order) => [folder, order]))) {
    const name = basename(folder);
    it.skipIf(name.startsWith('native') && !llvm)(
      `${name} gives its frames with the files ${order}`,
      async () => {
        const { upload, events } = readCase(folder);
        for (const { event, type, frames } of events) {
          const project = await relay.createProject();
          if (order === 'last') await project.send(event);
          for (const args of upload) await uploadWithCli(relay, project, args, { cwd: folder });
          if (order === 'first') await project.send(event);

          const stack = await stackOf(relay, project);
          const [expected, places] = [placesOf(frames), placesOf(stack.frames)];
          expect(stack.type).toBe(type);
          expect(places[0]).toBe(expected[0]);
          // A case lists only the frames that its oracle is sure of.
          expect(places.filter((place) => expected.includes(place))).toEqual(expected);
        }
      },
    );
  }
}

describe('a recorded crash, on SQLite', () => givesItsFrames('sqlite', own, ['first', 'last']));
describe.skipIf(!postgresUrl)('a recorded crash, on PostgreSQL', () =>
  givesItsFrames('postgres', own, ['last']),
);
describe.skipIf(!debugFilesDir)("a stack of rust-proguard's tests", () =>
  givesItsFrames('sqlite', debugFilesDir ? foldersIn(debugFilesDir, /^r8-/) : [], ['first', 'last']),
);
