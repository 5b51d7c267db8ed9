import { expect, it } from 'vitest';
import { essenceSchema, faultFrame } from '../../../essence/index.ts';
import { onBothDatabases } from '../../support/database.ts';
import { normalize } from '../../support/facts.ts';
import { useRelay } from '../../support/relay.ts';
import { samples } from '../../support/samples.ts';
import { realTokens } from '../../support/tokenizers.ts';

onBothDatabases('public events from many platforms', (database) => {
  const relay = useRelay(database);

  it.skipIf(samples.length === 0)(
    'each give a valid essence with its failing line, at a true and tight price',
    async () => {
      // A project each, since several share an event id.
      const projects = [];
      for (const { name, body } of samples) {
        projects.push(await relay.createProject());
        expect((await projects.at(-1).post(body, { path: 'store' })).status, name).toBe(200);
      }
      await relay.settled();

      const excess = [];
      for (const [index, { name, body }] of samples.entries()) {
        const document = await projects[index].essence();
        const { estimatedTokens, frames, securityNotice } = essenceSchema.parse(document);
        excess.push(estimatedTokens / realTokens(JSON.stringify(document)));
        expect(excess.at(-1), name).toBeGreaterThanOrEqual(1);
        expect(securityNotice, name).toBeNull();

        const line = faultFrame(normalize(JSON.parse(body)).exceptions[0])?.source?.line.trim();
        if (line) expect(frames.map(({ context }) => context).join(), name).toContain(line);
      }
      expect(excess.sort()[excess.length >> 1]).toBeLessThanOrEqual(1.15);
    },
  );
});
