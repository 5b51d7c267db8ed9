// fixtures/grouping-2 is an export of format 2, from a relay with version 2 of grouping. It has a project for each of
// the later cases in reported.jsonl, named after it, which was sent that case's events. All its issues are ignored.
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { createDatabase, onBothDatabases } from '../../support/database.ts';
import { envelopeOf } from '../../support/events.ts';
import { FIXTURES } from '../../support/paths.ts';
import { cli, startRelay } from '../../support/relay.ts';
import { reported } from '../../support/reported.ts';

onBothDatabases('after grouping has changed', (kind) => {
  it('an issue keeps its id, its status and its further events', async () => {
    const database = await createDatabase(kind);
    onTestFinished(database.remove);
    const file = join(FIXTURES, 'grouping-2/export.jsonl.gz');
    expect(await cli(['import', file, ...database.flags])).toMatchObject({ status: 0 });
    const relay = await startRelay(database, { flags: ['--retention-days', '36500'] });
    onTestFinished(() => relay.stop());
    await relay.settled();

    const list = async () => (await relay.get('/v1/issues?status=ALL&limit=100')).issues;
    const states = (issues) =>
      Object.fromEntries(issues.map(({ shortId, issueId, status }) => [shortId, `${issueId} ${status}`]));
    const total = (issues) => issues.reduce((sum, { events }) => sum + events, 0);
    const before = await list();
    expect(new Set(before.map(({ status }) => status))).toEqual(new Set(['IGNORED']));

    for (const project of (await relay.get('/v1/projects')).projects)
      for (const event of reported.find(({ name }) => name === project.slug)?.events ?? [])
        await relay.attach(project).post(envelopeOf({}, ['event', event]));
    await relay.settled();

    const after = await list();
    expect(states(after)).toEqual(states(before));
    expect(total(after)).toBe(2 * total(before));
    // Three events of one recursion were three issues. The oldest takes the new ones.
    const split = (await relay.get('/v1/issues?status=ALL&project=split-stack-overflow')).issues;
    expect(split.sort((a, b) => a.issueId - b.issueId).map(({ events }) => events)).toEqual([4, 1, 1]);
  });
});
