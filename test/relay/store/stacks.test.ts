import { expect, it, onTestFinished } from 'vitest';
import { openStore } from '../../../src/store/store.ts';
import { onBothDatabases } from '../../support/database.ts';
import { errorEvent } from '../../support/events.ts';
import { useRelay } from '../../support/relay.ts';

onBothDatabases('a stack that events share', (kind) => {
  const relay = useRelay(kind);

  it('is stored once, shown with each, and goes with the last of them', async () => {
    const store = await openStore(relay.database);
    onTestFinished(store.close);
    const stacks = () => store.db.selectFrom('stacks').select('digest').execute();
    const project = await relay.createProject();
    const last = 'e'.repeat(32);
    await project.send(errorEvent(), errorEvent(), errorEvent(), {
      ...errorEvent({ type: 'RangeError' }),
      event_id: last,
    });
    await project.send(errorEvent({ type: 'RangeError' }));
    expect(await stacks()).toHaveLength(1);

    await relay.ok('DELETE', `/v1/issues/${project.slug}-1`);
    const page = await relay.get(`/v1/issues/${project.slug}-2/frames?eventId=latest&format=text`);
    expect(page).toContain('return cart.lines.length;');
    expect(page).not.toContain(last);

    await relay.ok('DELETE', `/v1/issues/${project.slug}-2`);
    expect(await stacks()).toEqual([]);
  });
});
