import { expect, it } from 'vitest';
import { essenceSchema } from '../../../essence/index.ts';
import { captures, replay } from '../../support/captures.ts';
import { onBothDatabases } from '../../support/database.ts';
import { connectMcp } from '../../support/mcp.ts';
import { useRelay } from '../../support/relay.ts';
import { realTokens } from '../../support/tokenizers.ts';

onBothDatabases('recorded SDK traffic', (database) => {
  const relay = useRelay(database);

  async function ingest(capture) {
    const project = await relay.createProject();
    expect(new Set(await replay(capture, relay.url, project))).toEqual(new Set([200]));
    await relay.settled();
    const issues = await project.issues();
    const essences = await Promise.all(
      issues.map(({ issueId }) => relay.get(`/v1/issues/${issueId}/essence`)),
    );
    return { issues, essences: essences.map((essence) => essenceSchema.parse(essence)) };
  }

  it.each(captures.filter(({ expected }) => !expected.needsArtifacts))(
    '$name gives its issues and failing lines',
    async (capture) => {
      const { expected } = capture;
      const { issues, essences } = await ingest(capture);
      expect(issues).toHaveLength(expected.issues);
      expect(issues.reduce((sum, { events }) => sum + events, 0)).toBe(expected.errorEvents);

      for (const fault of expected.faults) {
        const essence = essences.find(({ culprit, exceptionType }) =>
          fault.stackInEvent === false ? exceptionType === null : culprit?.endsWith(fault.file),
        );
        expect(essence).toMatchObject({
          exceptionType: fault.exceptionType,
          release: { version: expected.release },
          securityNotice: null,
        });
        expect(essence.exceptionValue.value).toContain(fault.messageContains);
        if (fault.causeType) expect(essence.cause.type).toBe(fault.causeType);
        if (fault.stackInEvent === false) continue;

        const frame = essence.frames.find(({ context }) => context);
        expect(frame).toMatchObject({ line: fault.line, inApp: true });
        expect(frame.function.split('.').at(-1)).toBe(fault.function);
        expect(/^> (.*)$/m.exec(frame.context)[1].trim()).toBe(fault.sourceLine);
      }
    },
  );

  it.each(captures)('$name publishes true prices, for itself and for each handle', async (capture) => {
    const { call } = await connectMcp(relay);
    for (const { issueId, hydration, estimatedTokens, blastRadius } of (await ingest(capture)).essences) {
      expect(realTokens(await call('issue_essence', { issueId }))).toBeLessThanOrEqual(estimatedTokens);
      const text = await call('issue_essence', { issueId, format: 'text' });
      expect(realTokens(text)).toBeLessThanOrEqual(Math.min(500, Number(/(\d+) tokens$/.exec(text)[1])));
      if (!capture.expected.hasSessions) expect(blastRadius.crashFreeRate).toBeNull();

      for (const handle of hydration.filter(({ available }) => available)) {
        const page = await call(handle.tool, { issueId });
        expect(JSON.parse(page).sections).not.toHaveLength(0);
        expect(realTokens(page)).toBeLessThanOrEqual(handle.estimatedTokens);
      }
    }
  });
});
