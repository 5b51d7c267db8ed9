// What some tests need from outside the repository. Where one is missing its tests are skipped, which CI forbids.
import { existsSync } from 'node:fs';
import { delimiter, join } from 'node:path';

export const onPath = (name) =>
  process.env.PATH.split(delimiter)
    .map((dir) => join(dir, name))
    .find((path) => existsSync(path));

/** A PostgreSQL server on which tests may create databases. */
export const postgresUrl = process.env.TEST_DATABASE_URL;
/** The folder with `initdb` and `pg_ctl`, for tests that stop and start a server of their own. */
export const postgresBin = process.env.TEST_POSTGRES_BIN;
export const chromium = process.env.TEST_CHROMIUM ?? onPath('chromium') ?? onPath('chromium-browser');
export const firefox = process.env.TEST_FIREFOX ?? onPath('firefox-esr') ?? onPath('firefox');
export const nginx = onPath('nginx');
/** A copy of github.com/bugsink/event-samples. */
export const samplesDir = process.env.TEST_SAMPLES_DIR;
/** Messages, identifiers and source lines of other projects, as JSON lines of `text` and `family`. */
export const ordinaryTextFile = process.env.TEST_ORDINARY_TEXT;
/** Mappings from the tests of github.com/getsentry/rust-proguard, as cases like those in fixtures/debug-files. */
export const debugFilesDir = process.env.TEST_DEBUG_FILES_DIR;
export const llvm = ['llvm-symbolizer', 'llvm-objcopy', 'dsymutil'].every(onPath);
export const gcc = ['gcc', 'addr2line'].every(onPath) && process.arch === 'x64';
/** Makes programs for Apple's systems and for Windows. */
export const clang = ['clang-14', 'ld64.lld-14', 'lld-link-14', 'llvm-lipo-14'].every(onPath);
export const proguard = ['javac', 'proguard'].every(onPath) && existsSync('/usr/share/java/retrace.jar');
/** Recorded apps with their releases, traffic and known bugs, and the `play.mjs` that plays them into a relay. */
export const storiesDir = process.env.TEST_STORIES_DIR;
/** The `bin` folder of an environment with conda-forge's `bun`, `deno` and `sentry-sdk`. */
export const sdksBin = process.env.TEST_SDKS_BIN;
/** Debian's packages of Sentry's SDKs for Go, Ruby and Rails. */
export const debianSdks = ['golang-github-getsentry-sentry-go-dev', 'ruby-sentry-rails'].every((name) =>
  existsSync(`/var/lib/dpkg/info/${name}.list`),
);
/** A Python that has OpenTelemetry's SDK and its exporter for OTLP over HTTP. */
export const otelPython = process.env.TEST_OTEL_PYTHON;
/** A folder in which npm has installed Claude Code, Codex and Copilot. */
export const agentPrograms = process.env.TEST_AGENT_PROGRAMS;
