// The way from an SDK's event to the builder's input, with no server in between.
import { normalizeEvent } from '../../src/event/normalize.ts';

export const NOW = Date.UTC(2026, 11, 25, 15, 38, 32);

export function normalize(payload, arrival = {}) {
  const id = '97b0338bfc8747c29e3c2f88917f0638';
  return normalizeEvent(id, payload, {
    receivedAt: NOW,
    drift: 0,
    earliest: 0,
    clientAddress: null,
    ...arrival,
  });
}

export function factsOf(payload, facts = {}) {
  const event = normalize(payload);
  return {
    issueId: '42',
    shortId: 'SHOP-7',
    projectSlug: 'shop',
    status: 'NEW',
    events: 311,
    users: 97,
    firstSeen: NOW,
    lastSeen: NOW,
    began: NOW,
    environments: [],
    event,
    feedback: [],
    release: event.release && { version: event.release, commit: null, deployedAt: null, crashFreeRate: null },
    suspects: [],
    changes: [],
    similar: [],
    spans: [],
    logs: [],
    ...facts,
  };
}
