// Uploading, with Sentry's own clients and by the bare protocol.
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import { onTestFinished } from 'vitest';
import { ADMIN_TOKEN, run } from './relay.ts';

const MODULES = join(import.meta.dirname, '../../node_modules');
const SENTRY_CLI = { 2: 'sentry-cli-2/bin/sentry-cli', 3: '@sentry/cli/bin/sentry-cli' };

/** A folder with these files in it, for the rest of the test. */
export function folderOf(files = {}) {
  const folder = mkdtempSync(join(tmpdir(), 'essence-upload-'));
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }));
  for (const [path, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, path)), { recursive: true });
    writeFileSync(join(folder, path), content);
  }
  return folder;
}

/** Runs the real `sentry-cli` against a relay. It reads no settings of whoever runs the tests. */
export function sentryCli(relay, project, args, { version = 3, token = ADMIN_TOKEN, cwd = folderOf() } = {}) {
  return run(process.execPath, [join(MODULES, SENTRY_CLI[version]), ...args], {
    cwd,
    env: {
      HOME: cwd,
      SENTRY_DISABLE_UPDATE_CHECK: '1',
      SENTRY_URL: relay.url,
      SENTRY_AUTH_TOKEN: token,
      SENTRY_ORG: 'any',
      SENTRY_PROJECT: project.slug,
    },
  });
}
