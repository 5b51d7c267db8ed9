// What some tests need from outside the repository. Where one is missing its tests are skipped, which CI forbids.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

const onPath = (name) =>
  process.env.PATH.split(delimiter)
    .map((dir) => join(dir, name))
    .find((path) => existsSync(path));

/** A PostgreSQL server on which tests may create databases. */
export const postgresUrl = process.env.TEST_DATABASE_URL;
/** The folder with `initdb` and `pg_ctl`, for tests that stop and start a server of their own. */
export const postgresBin = process.env.TEST_POSTGRES_BIN;
export const chromium = process.env.TEST_CHROMIUM ?? onPath('chromium') ?? onPath('chromium-browser');
export const firefox = process.env.TEST_FIREFOX ?? onPath('firefox-esr') ?? onPath('firefox');
/** A copy of github.com/bugsink/event-samples. */
export const samplesDir = process.env.TEST_SAMPLES_DIR;
/** Messages, identifiers and source lines of other projects, as JSON lines of `text` and `family`. */
export const ordinaryTextFile = process.env.TEST_ORDINARY_TEXT;
