// Checks of the services that a project sends to. They read what the last attempts found, and send nothing.

import { command } from '../command.ts';
import { readStats } from '../stats.ts';
import type { Check } from './check.ts';

export const checkUpstream: Check = async ({ store: { db } }, { id, slug, upstream }) => {
  if (!upstream) return { message: 'Nothing is forwarded, since the project has no upstream.' };
  const { destinations, delivered, dropped } = await readStats(db, [id]);
  const failing = destinations.find(({ kind, error }) => kind === 'envelope' && error !== null);
  const sent = delivered.envelope ?? 0;
  if (!failing && (sent > 0 || !dropped.refused_upstream))
    return {
      message: sent > 0 ? 'The upstream takes what is forwarded.' : 'Nothing has been forwarded yet.',
    };
  return {
    message: failing
      ? `Forwarding fails, with ${failing.pending} waiting.`
      : 'The upstream has refused all that was forwarded.',
    detail: failing?.error,
    remedy: `Check that this Sentry is up and takes the DSN. To correct it, run \`${command(`project update ${slug} --upstream DSN`)}\`.`,
  };
};

export const checkAlerts: Check = async ({ store: { db } }, { id, slug, webhookUrl, alerts }) => {
  if (webhookUrl === null && alerts.length === 0) return { message: 'No alerts are set up.' };
  const { destinations } = await readStats(db, [id]);
  const failing = destinations.find(({ kind, error }) => kind === 'webhook' && error !== null);
  if (!failing) return { message: 'No alert is failing.' };
  return {
    message: 'A receiver does not take its alerts.',
    detail: failing.error,
    remedy: `Check the receiver's address, and try it with \`${command(`alerts test ${slug}`)}\`.`,
  };
};

export const checkBridge: Check = async ({ store: { db } }, { id, sentry }) => {
  if (!sentry) return { message: "The project has no access to Sentry's web API." };
  const [bridge] = (await readStats(db, [id])).sentry;
  if (!bridge?.error) return { message: "No call to Sentry's web API is failing." };
  return {
    message: "Calls to Sentry's web API fail.",
    detail: bridge.error,
    remedy:
      "Check the address, organization and project in the project's `sentry` setting, and give it a token that is valid.",
  };
};
