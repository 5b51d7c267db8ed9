import multipart, { type MultipartFile } from '@fastify/multipart';
import { z } from 'zod';
import { assemble } from '../../artifacts/assemble.ts';
import { linkBundle } from '../../artifacts/bundles.ts';
import { CHUNK_BYTES, type Chunk, storeChunk, TOO_LARGE, type Uploader } from '../../artifacts/chunks.ts';
import { MAX_BUNDLE_BYTES } from '../../artifacts/limits.ts';
import { queueRegroupings } from '../../issues/stored/waits.ts';
import { Problem } from '../../problem.ts';
import type { Grant } from '../../projects/tokens.ts';
import { registerRelease } from '../../releases/releases.ts';
import { MiB } from '../../settings.ts';
import type { Routes } from '../services.ts';
import { namedProjects, ORGANIZATION, projectsInput, versionInput, words } from './addressing.ts';

const CHUNKS_PER_REQUEST = 64;
/** Twice what the largest bundle needs, so that one somewhat over the limit is told so in those words. */
const MOST_CHUNKS = (2 * MAX_BUNDLE_BYTES) / CHUNK_BYTES;
/** What a bundler plugin sends as the release when it could not find one. */
const NO_RELEASE = 'undefined';

/** Version 2 of `sentry-cli` needs every key. Only gzip is offered, since one client sends zstd wrongly labelled. */
const OPTIONS = {
  chunkSize: CHUNK_BYTES,
  chunksPerRequest: CHUNKS_PER_REQUEST,
  maxFileSize: MAX_BUNDLE_BYTES,
  maxRequestSize: 16 * MiB,
  concurrency: 2,
  hashAlgorithm: 'sha1',
  compression: ['gzip'],
  accept: [
    'release_files',
    'artifact_bundles',
    'artifact_bundles_v2',
    'debug_files',
    'pdbs',
    'sources',
    'proguard',
  ],
};

export const sha1 = z
  .string()
  .regex(/^[\da-f]{40}$/i, 'must be a SHA-1 in hex')
  .toLowerCase();

const assembly = z.object({
  checksum: sha1,
  chunks: z.array(sha1).max(MOST_CHUNKS, `are too many: a bundle may be ${MAX_BUNDLE_BYTES / MiB} MiB`),
  projects: projectsInput.min(1, 'must name a project'),
  version: versionInput.nullish(),
  dist: words(64).nullish(),
});

export const uploaderOf = ({ within }: Grant): Uploader => within?.[0] ?? null;

export const artifactRoutes: Routes = (app, services) => {
  const { store, settings, wake } = services;

  app.get(
    `${ORGANIZATION}/chunk-upload/`,
    { schema: { params: z.object({ org: z.string() }) } },
    ({ params, headers, host }) => {
      // Without --public-url, the address that this client reached is the only one known to work for it.
      const scheme = String(headers['x-forwarded-proto']).startsWith('https') ? 'https' : 'http';
      const base = settings.publicUrl ?? `${scheme}://${host}`;
      return {
        url: `${base}/api/0/organizations/${encodeURIComponent(params.org)}/chunk-upload/`,
        ...OPTIONS,
      };
    },
  );

  app.register(async (scope) => {
    // Gzip makes a chunk that does not compress a little larger.
    const limits = { fileSize: CHUNK_BYTES + 4096, parts: CHUNKS_PER_REQUEST, fields: 0 };
    await scope.register(multipart, { limits, throwFileSizeLimit: false });
    scope.post(`${ORGANIZATION}/chunk-upload/`, async (request) => {
      // A client that is cut off while it sends prints a network error, so a fault waits for the body's end.
      let fault: unknown;
      for await (const [name, data] of readParts(request.files())) {
        fault ??= await data()
          .then((chunk) => storeChunk(store.db, uploaderOf(request.grant), name, chunk))
          .catch((error: unknown) => error);
      }
      if (fault) throw fault;
      return {};
    });
  });

  app.post(
    `${ORGANIZATION}/artifactbundle/assemble/`,
    { schema: { body: assembly } },
    async ({ grant, body }) => {
      const { checksum, chunks } = body;
      const projectIds = await namedProjects(store.db, grant, body.projects);
      const result = await assemble(services, { uploader: uploaderOf(grant), checksum, chunks, projectIds });
      if ('missing' in result) return { state: 'not_found', missingChunks: result.missing };
      if ('refusal' in result) return { state: 'error', missingChunks: [], detail: result.refusal };

      const version = body.version === NO_RELEASE ? '' : (body.version ?? '');
      const dist = body.dist ?? '';
      await store.write(projectIds, async (trx) => {
        for (const bundle of result.bundles) {
          if (version) await registerRelease(trx, bundle.project_id, version);
          if (await linkBundle(trx, bundle, version, dist))
            await queueRegroupings(trx, bundle, version, dist);
        }
      });
      wake();
      return { state: 'ok', missingChunks: [] };
    },
  );
};

/** Each part's name, and a way to its bytes that checks them. */
async function* readParts(
  parts: AsyncIterable<MultipartFile>,
): AsyncGenerator<[string, () => Promise<Chunk>]> {
  try {
    for await (const part of parts) {
      const sent = await part.toBuffer();
      yield [part.filename.toLowerCase(), () => chunkOf(part, sent)];
    }
  } catch (error) {
    throw new Problem(
      'bad_request',
      `The body is not multipart/form-data of chunks (${(error as Error).message}).`,
    );
  }
}

async function chunkOf({ filename, fieldname, file }: MultipartFile, sent: Buffer): Promise<Chunk> {
  if (!sha1.safeParse(filename).success)
    throw new Problem('bad_request', "A chunk's file name must be the SHA-1 of its bytes, in hex.");
  if (file.truncated) throw new Problem('bad_request', `Chunk ${filename} ${TOO_LARGE}.`);
  return { data: sent, gzipped: fieldname === 'file_gzip' ? 1 : 0 };
}
