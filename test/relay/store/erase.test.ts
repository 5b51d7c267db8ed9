import { expect, it } from 'vitest';
import { onBothDatabases } from '../../support/database.ts';
import { errorEvent, newId } from '../../support/events.ts';
import { ADMIN_TOKEN, cli, useRelay } from '../../support/relay.ts';

onBothDatabases('erasing a user', (kind) => {
  const relay = useRelay(kind);
  const erase = ({ slug }, id) => relay.ok('DELETE', `/v1/projects/${slug}/users/${encodeURIComponent(id)}`);

  /** An error with a trace, a log line and feedback, each of which says whose it is. */
  function visitOf(id, fields) {
    const trace = { trace_id: newId(), span_id: 'a'.repeat(16) };
    const event = errorEvent({
      user: { id },
      tags: { seat: `seat-${id}` },
      value: `cart of ${id}`,
      contexts: { trace },
      ...fields,
    });
    return [
      ['event', event],
      ['span', { items: [{ ...trace, name: `span of ${id}` }] }],
      ['log', { items: [{ ...trace, body: `line of ${id}` }] }],
      ['user_report', { event_id: event.event_id, comments: `words of ${id}` }],
    ];
  }

  async function everythingOn(issueId) {
    const parts = [
      '',
      '/essence',
      '/essence?format=text',
      '/event',
      '/trace',
      '/logs',
      '/events',
      '/breakdown',
    ];
    return JSON.stringify(await Promise.all(parts.map((part) => relay.get(`/v1/issues/${issueId}${part}`))));
  }

  it("takes their events, spans, logs and feedback, and leaves everyone else's", async () => {
    const [project, other] = [await relay.createProject(), await relay.createProject()];
    const theirs = visitOf('mallory');
    const withoutError = [
      'log',
      { items: [{ trace_id: newId(), attributes: { 'user.id': { value: 'mallory' } } }] },
    ];
    await project.sendItems(
      ...theirs,
      ...visitOf('bob'),
      ...visitOf('mallory', { fingerprint: ['own'] }),
      withoutError,
    );
    await other.sendItems(...visitOf('mallory'));
    const [{ issueId }] = await project.issues('sort=events');
    expect(await everythingOn(issueId)).toContain('line of mallory');

    expect(await erase(project, 'mallory')).toEqual({ events: 2, issues: 1, spans: 2, logs: 3, feedback: 2 });
    await project.sendItems(theirs[0]);
    expect(await project.issues()).toMatchObject([{ issueId, events: 1, usersAffected: 1 }]);
    const left = await everythingOn(issueId);
    expect(left).not.toContain('mallory');
    for (const kept of ['cart of bob', 'span of bob', 'line of bob', 'words of bob', 'seat-bob'])
      expect(left).toContain(kept);
    expect(await other.issues()).toMatchObject([{ events: 1 }]);
    expect(Object.values(await erase(project, 'mallory'))).toEqual([0, 0, 0, 0, 0]);
  });

  it('finds one without an id by their address, from the command line and past the first page', async () => {
    const project = await relay.createProject();
    const userOf = (n) => (n % 2 ? { email: 'ada@shop.example' } : { id: n });
    await project.sendItems(
      ...Array.from({ length: 120 }, (_, n) => ['event', errorEvent({ user: userOf(n) })]),
    );
    const { stdout } = await cli([
      'project',
      'erase-user',
      project.slug,
      'Ada@Shop.example',
      '--url',
      relay.url,
      '--token',
      ADMIN_TOKEN,
    ]);
    expect(stdout).toBe('Erased: events 60, issues 0, spans 0, logs 0, feedback 0.\n');
    expect(await project.issues()).toMatchObject([{ events: 60, usersAffected: 60 }]);
  });
});
