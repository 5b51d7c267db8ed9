// Reads the classes that an event names from a stored mapping, and no others.
import { LRUCache } from 'lru-cache';
import { readParts } from '../../artifacts/debug-files/lookup.ts';
import { blocksWith } from '../../artifacts/debug-files/mapping-index.ts';
import { type Artifact, readWhole } from '../../artifacts/lookup.ts';
import { MiB } from '../../settings.ts';
import type { Db } from '../../store/store.ts';
import { keyOfFile } from '../debug-files.ts';
import { type FindClasses, findClass, type MappedClass } from './mapping.ts';

/** Far more than a real event names. It keeps a sender from having a whole mapping read. */
const MOST_CLASSES = 2000;

const indexes = new LRUCache<string, Buffer>({
  maxSize: 64 * MiB,
  sizeCalculation: ({ length }) => length + 100,
});
const classes = new LRUCache<string, MappedClass>({ maxSize: 32 * MiB });

/** The newest mapping among the files of one debug id. */
export async function openMapping(db: Db, uploaded: Artifact[]): Promise<FindClasses | undefined> {
  const mapping = uploaded.find(({ kind }) => kind === 'mapping');
  const indexFile = uploaded.find(
    ({ kind, bundle_id }) => kind === 'mapping-index' && bundle_id === mapping?.bundle_id,
  );
  if (!mapping || !indexFile) return undefined;
  const file = keyOfFile(mapping);
  const index = indexes.get(file) ?? (await readWhole(db, indexFile));
  indexes.set(file, index);

  return async (kind, names) => {
    const found = new Map<string, MappedClass>();
    const unread: { name: string; block: number }[] = [];
    for (const name of [...new Set(names)].slice(0, MOST_CLASSES)) {
      const known = classes.get(`${file} ${kind} ${name}`);
      if (known) found.set(name, known);
      else unread.push(...blocksWith(index, kind, name).map((block) => ({ name, block })));
    }

    const parts = await readParts(db, mapping, [...new Set(unread.map(({ block }) => block))]);
    const blocks = new Map([...parts].map(([block, bytes]) => [block, bytes.toString()]));
    for (const { name, block } of unread) {
      const text = blocks.get(block) ?? '';
      const mapped = findClass(text, kind, name);
      if (!mapped) continue;
      found.set(name, mapped);
      // A class holds on to its block's text, and its parsed methods may take as much again.
      for (const by of ['original', 'obfuscated'] as const)
        classes.set(`${file} ${by} ${mapped[by]}`, mapped, { size: text.length });
    }
    return found;
  };
}
