// Debug files, uploaded with sentry-cli or by the bare protocol, and the frames that they give.
import { execFileSync } from 'node:child_process';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect } from 'vitest';
import { FIXTURES } from './paths.ts';
import { postChunk, sentryCli, sha1 } from './uploads.ts';

export const DEBUG_FILES = join(FIXTURES, 'debug-files');

/** The `upload` commands to run in a case's folder, and its `events` with the `type` and `frames` that each must get. */
export const readCase = (folder) => JSON.parse(readFileSync(join(folder, 'case.json'), 'utf8'));

/** Runs a program that has to succeed, and gives what it printed. */
export const runIn = (cwd, program, ...args) => execFileSync(program, args, { cwd, encoding: 'utf8' });

/** Runs a `sentry-cli` command that has to succeed, and waits until what it changes shows. */
export async function uploadWithCli(relay, project, args, options) {
  const { status, stdout, stderr } = await sentryCli(relay, project, args, options);
  expect(status, stdout + stderr).toBe(0);
  await relay.settled();
  return stdout;
}

/** Uploads a file of one chunk, and gives the answer about it. */
export async function uploadDebugFile(relay, project, content, name, debug_id) {
  const checksum = sha1(content);
  await postChunk(relay, checksum, content);
  const path = `/api/0/projects/any/${project.slug}/files/difs/assemble/`;
  const answers = await relay.ok('POST', path, { [checksum]: { name, debug_id, chunks: [checksum] } });
  await relay.settled();
  return answers[checksum];
}

/** The exceptions of each of a project's issues, as `hydrate_frames` gives them. */
export async function stacksOf(relay, project) {
  const stacks = [];
  for (const { issueId } of await project.issues('status=ALL')) {
    const { eventId, sections } = await relay.get(`/v1/issues/${issueId}/frames?maxTokens=8000`);
    stacks.push({
      issueId,
      eventId,
      exceptions: sections.map(({ items: [thrown, ...frames] }) => ({ ...thrown, frames })),
    });
  }
  return stacks;
}

/** The reported exception of a project's only issue. */
export async function stackOf(relay, project) {
  const stacks = await stacksOf(relay, project);
  expect(stacks).toHaveLength(1);
  return stacks[0].exceptions[0];
}

/** The frames that have a line, each as `function file:line` without packages and folders. */
export function placesOf(frames) {
  return frames
    .filter(({ line }) => line)
    .map(
      ({ function: name = '', file, line }) =>
        `${name.split(/\.|::/).at(-1)} ${file.split('/').at(-1)}:${line}`,
    );
}
