import { describe, expect, it } from 'vitest';
import { captures, replay } from '../../support/captures.ts';
import { onBothDatabases } from '../../support/database.ts';
import { useRelay } from '../../support/relay.ts';
import { sentryCli } from '../../support/uploads.ts';

const minified = captures.filter(({ expected }) => expected.needsArtifacts);

onBothDatabases('minified captures', (database) => {
  const relay = useRelay(database);

  describe.each([
    { order: 'before', version: database === 'sqlite' ? 3 : 2 },
    { order: 'after', version: database === 'sqlite' ? 2 : 3 },
  ])('with maps that sentry-cli $version uploads $order the events', ({ order, version }) => {
    it.each(minified)('$name gives its original file, function and line', async (capture) => {
      const { release, urlPrefix, faults, errorEvents } = capture.expected;
      const project = await relay.createProject();
      async function send() {
        await replay(capture, relay.url, project);
        await relay.settled();
      }

      if (order === 'after') await send();
      const byUrl = urlPrefix ? ['--release', release, '--url-prefix', urlPrefix] : [];
      const args = ['sourcemaps', 'upload', ...byUrl, capture.artifacts];
      const { status, stderr } = await sentryCli(relay, project, args, { version });
      expect(status, stderr).toBe(0);
      await (order === 'before' ? send() : relay.settled());

      const [fault] = faults;
      const { issueId, frames, securityNotice } = await project.essence();
      const frame = frames.find(({ context }) => context);
      expect(frame).toMatchObject({
        file: fault.file,
        function: fault.function,
        line: fault.mappedLine ?? fault.line,
        inApp: true,
        trust: 'code',
      });
      // Where the map points a line off, the true one is among those around it.
      const shown = fault.mappedLine
        ? JSON.stringify(await relay.get(`/v1/issues/${issueId}/frames`))
        : /^> (.*)$/m.exec(frame.context)[1];
      expect(shown).toContain(fault.sourceLine);
      expect(frames.filter(({ inApp, file }) => inApp && !file.startsWith('src/'))).toEqual([]);
      expect(securityNotice).toBeNull();
      expect(await project.issues()).toMatchObject([{ events: errorEvents }]);
    });
  });
});
