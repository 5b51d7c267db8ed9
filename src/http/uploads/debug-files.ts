import { createHash, hash } from 'node:crypto';
import multipart from '@fastify/multipart';
import { z } from 'zod';
import { assemble } from '../../artifacts/assemble.ts';
import { linkBundle } from '../../artifacts/bundles.ts';
import { CHUNK_BYTES, storeChunk, type Uploader } from '../../artifacts/chunks.ts';
import { TOO_LARGE } from '../../artifacts/debug-files/unpack.ts';
import { MAX_BUNDLE_BYTES } from '../../artifacts/limits.ts';
import { debugKey } from '../../event/addresses.ts';
import { queueRegroupings } from '../../issues/stored/waits.ts';
import { Problem } from '../../problem.ts';
import type { Row } from '../../store/schema.ts';
import type { Db } from '../../store/store.ts';
import type { Routes } from '../services.ts';
import { namedProjects, PROJECT, words } from './addressing.ts';
import { sha1, uploaderOf } from './artifacts.ts';

/** An app with all its frameworks has some hundreds. */
const MOST_FILES = 5000;

const params = z.object({ project: z.string() });
const assembly = z
  .record(sha1, z.object({ name: words(256), debug_id: words(64).nullish(), chunks: z.array(sha1) }))
  .refine((files) => Object.keys(files).length <= MOST_FILES, `may name ${MOST_FILES} files at a time`);

/** ProGuard mappings, native debug files and their source bundles. */
export const debugFileRoutes: Routes = (app, services) => {
  const { store, wake } = services;

  /** Files that came together are linked together, so that their issues are regrouped once. */
  async function link(projectIds: number[], bundles: Row<'bundles'>[]): Promise<void> {
    await store.write(projectIds, async (trx) => {
      for (const bundle of bundles) {
        await linkBundle(trx, bundle, '', '');
        // Also for a file that is not new: its issues may have been waiting for llvm-symbolizer.
        await queueRegroupings(trx, bundle, '', '');
      }
    });
    wake();
  }

  app.post(
    `${PROJECT}/files/difs/assemble/`,
    { schema: { params, body: assembly } },
    async ({ grant, params, body }) => {
      const projectIds = await namedProjects(store.db, grant, [params.project]);
      const answers: Record<string, object> = {};
      const bundles: Row<'bundles'>[] = [];

      for (const [checksum, { name, debug_id, chunks }] of Object.entries(body)) {
        const debugFile = { name, debugId: debugKey(debug_id) };
        const result =
          chunks.length > MAX_BUNDLE_BYTES / CHUNK_BYTES
            ? { refusal: TOO_LARGE }
            : await assemble(services, {
                uploader: uploaderOf(grant),
                checksum,
                chunks,
                projectIds,
                debugFile,
              });
        if ('missing' in result) answers[checksum] = { state: 'not_found', missingChunks: result.missing };
        else if ('refusal' in result)
          answers[checksum] = { state: 'error', missingChunks: [], detail: result.refusal };
        else {
          bundles.push(...result.bundles);
          const dif = {
            debugId: debug_id ?? /[\da-f-]{36}/i.exec(name)?.[0],
            objectName: name,
            cpuName: 'any',
            sha1: checksum,
          };
          answers[checksum] = { state: 'ok', missingChunks: [], dif };
        }
      }
      await link(projectIds, bundles);
      return answers;
    },
  );

  // Version 2 of `sentry-cli` sends its mappings as one zip, and not in chunks.
  app.register(async (scope) => {
    await scope.register(multipart, {
      limits: { fileSize: MAX_BUNDLE_BYTES, files: 1 },
      throwFileSizeLimit: false,
    });
    scope.post(`${PROJECT}/files/dsyms/`, async (request, reply) => {
      const projectIds = await namedProjects(store.db, request.grant, [params.parse(request.params).project]);
      const uploader = uploaderOf(request.grant);
      const zip = request.isMultipart() ? (await request.file())?.file : undefined;
      if (!zip)
        throw new Problem('bad_request', 'The body is not multipart/form-data with a zip of mappings.');
      const stored = await storeInChunks(store.db, uploader, zip);
      if (zip.truncated) throw new Problem('bad_request', TOO_LARGE);

      const debugFile = { name: 'mappings.zip', debugId: null };
      const result = await assemble(services, { uploader, ...stored, projectIds, debugFile });
      if ('refusal' in result) throw new Problem('bad_request', result.refusal);
      if ('missing' in result) throw new Problem('unavailable', 'A part of the upload was lost. Try again.');
      await link(projectIds, result.bundles);
      return reply.code(201).send([]);
    });
  });

  // Events name their mapping by its id, so which release it belongs to need not be kept.
  app.post(
    `${PROJECT}/files/proguard-artifact-releases`,
    { schema: { params } },
    async ({ grant, params }, reply) => {
      await namedProjects(store.db, grant, [params.project]);
      return reply.code(201).send({});
    },
  );
};

async function storeInChunks(db: Db, uploader: Uploader, content: AsyncIterable<Buffer>) {
  const whole = createHash('sha1');
  const chunks: string[] = [];
  let held: Buffer[] = [];
  let heldBytes = 0;

  async function flush(): Promise<void> {
    const chunk = Buffer.concat(held);
    [held, heldBytes] = [[], 0];
    const name = hash('sha1', chunk);
    whole.update(chunk);
    chunks.push(name);
    await storeChunk(db, uploader, name, { data: chunk, gzipped: 0 });
  }

  for await (const bytes of content) {
    if (heldBytes + bytes.length > CHUNK_BYTES) await flush();
    held.push(bytes);
    heldBytes += bytes.length;
  }
  await flush();
  return { checksum: whole.digest('hex'), chunks };
}
