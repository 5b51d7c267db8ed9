import { expect, it } from 'vitest';
import { errorEvent, newId } from '../../support/events.ts';
import { useRelay } from '../../support/relay.ts';

const relay = useRelay();

it('keeps crashes with a minidump apart by what their events say, and says that the dump was not read', async () => {
  const project = await relay.createProject();
  const dump = ['attachment', Buffer.from('MDMP'), { attachment_type: 'event.minidump' }];
  for (const reason of ['oom', 'crashed', 'oom']) {
    const tags = { 'event.process': 'renderer', 'exit.reason': reason };
    await project.sendItems(['event', { platform: 'native', tags }], dump);
  }
  const issues = await project.issues();
  expect(issues.map(({ title, events }) => `${title} ${events}`).sort()).toEqual([
    'NativeCrash 1',
    'NativeCrash 2',
  ]);
  expect(await relay.get(`/v1/issues/${issues[0].issueId}/essence?format=text`)).toContain(
    'The minidump of this crash was not read: process renderer',
  );
});

it('shows the request that only the root span describes, without its secrets', async () => {
  const project = await relay.createProject();
  const [trace_id, root, inner] = [newId(), 'a'.repeat(16), 'b'.repeat(16)];
  const attributes = {
    'sentry.op': 'http.server',
    'http.request.method': 'POST',
    'url.full': 'https://a.example/checkout',
    'http.request.body.data': '{"coupon":"SPRING","password":"finch"}',
  };
  const items = [
    { trace_id, span_id: root, name: 'POST /checkout', is_segment: true, attributes },
    { trace_id, span_id: inner, parent_span_id: root, name: 'price' },
  ];
  await project.send(errorEvent({ contexts: { trace: { trace_id, span_id: inner } } }));
  await project.sendItems(['span', { items }]);
  expect(await project.essence('format=text')).toMatch(
    /POST \/checkout.*coupon:SPRING,password:'\[Filtered\]'/,
  );
});
