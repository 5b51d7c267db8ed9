import { expect, it } from 'vitest';
import { onBothDatabases } from '../../support/database.ts';
import { envelopeOf, errorEvent, frame, newId } from '../../support/events.ts';
import { useRelay } from '../../support/relay.ts';

const failingAt = (release, line, source, value = 'no rate') =>
  errorEvent({ release, value, frames: [frame('src/tax.js', 'rate', line, source)] });

onBothDatabases('issues', (database) => {
  const relay = useRelay(database);
  const counts = async (project) =>
    (await project.issues()).sort((a, b) => a.issueId - b.issueId).map(({ events }) => events);

  it('follow their statements through edits, and keep two of one release apart', async () => {
    const project = await relay.createProject();
    await project.send(failingAt('1', 10, 'a.rate'), failingAt('1', 40, 'b.rate'));
    await project.send(failingAt('2', 12, 'a?.rate'));
    await project.send(failingAt('2', 42, 'b.rate', 'none'), failingAt('2', 70, 'c.rate'));
    await project.send(failingAt('3', 15, 'a?.rate', 'other words'));
    expect(await counts(project)).toEqual([3, 2, 1]);
  });

  it('stay whole past the limits on what is remembered', async () => {
    const project = await relay.createProject();
    const letters = (index) => String.fromCharCode(97 + index).repeat(3);
    const messages = Array.from({ length: 12 }, (_, index) => failingAt('0', 1, 'a.rate', letters(index)));
    const releases = Array.from({ length: 70 }, (_, index) => failingAt(`r${index}`, index + 1, 'a.rate'));
    await project.sendItems(...messages.map((event) => ['event', event]));
    await project.sendItems(...releases.map((event) => ['event', event]));
    await project.send(failingAt('0', 1, 'a.rate', letters(0)));
    expect(await counts(project)).toEqual([83]);
  });

  it('keep the statements of those that were merged into them', async () => {
    const project = await relay.createProject();
    await project.send(failingAt('1', 10, 'a.rate'), failingAt('1', 40, 'b.rate'));
    await relay.ok('POST', `/v1/issues/${project.slug}-2/merge`, { into: `${project.slug}-1` });
    await project.send(failingAt('2', 11, 'a.rate'), failingAt('2', 41, 'b.rate'));
    expect(await counts(project)).toEqual([4]);
  });

  it.each([-3, 3])("keep their logs in order when the sender's clock is %i hours off", async (hours) => {
    const project = await relay.createProject();
    const now = Date.now() / 1000 + hours * 3600;
    const trace_id = newId();
    const line = (body, seconds) => ({ trace_id, body, timestamp: now + seconds });
    const event = errorEvent({ timestamp: now, contexts: { trace: { trace_id } } });
    await project.post(envelopeOf({}, ['log', { items: [line('before', -2), line('after', 1)] }]));
    await project.post(envelopeOf({ sent_at: new Date(now * 1000) }, ['event', event]));
    await relay.settled();

    const { text } = await relay.api('GET', `/v1/issues/${project.slug}-1/logs?format=text`);
    expect(text).toMatch(/-2000ms.*before.*\n.*\b1000ms.*after/);
  });
});
