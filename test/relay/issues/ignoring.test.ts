import { expect, it } from 'vitest';
import { onBothDatabases } from '../../support/database.ts';
import { errorEvent } from '../../support/events.ts';
import { useRelay } from '../../support/relay.ts';
import { teamOf } from '../../support/releases.ts';

onBothDatabases('an ignored issue', (database) => {
  const relay = useRelay(database);

  it.each([
    [true, 'ESCALATING'],
    [false, 'IGNORED'],
  ])('with untilEscalating %s is %s after a spike', async (untilEscalating, status) => {
    const team = await teamOf(relay);
    await team.send(errorEvent({ timestamp: Date.now() / 1000 - 3 * 3600 }));
    await relay.ok('PATCH', team.path(), { status: 'IGNORED', untilEscalating: !untilEscalating });
    await relay.ok('PATCH', team.path(), { status: 'IGNORED', untilEscalating });
    await team.fail();
    expect(await team.issue()).toMatchObject({ status: 'IGNORED', untilEscalating });

    const timestamp = Date.now() / 1000;
    await team.sendItems(...Array.from({ length: 30 }, () => ['event', errorEvent({ timestamp })]));
    expect(await team.issue()).toMatchObject({ status, untilEscalating: false });
  });

  it('is the only kind that takes untilEscalating', async () => {
    const team = await teamOf(relay);
    await team.fail();
    const { status, text } = await relay.api('PATCH', team.path(), {
      body: { status: 'RESOLVED', untilEscalating: true },
    });
    expect([status, text]).toEqual([400, expect.stringContaining('needs status IGNORED')]);
  });
});
