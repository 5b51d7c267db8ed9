import { correctedTime, shiftOf } from '../clock.ts';
import { isKnownVariable, variableIn } from '../fingerprint.ts';
import { array, level, name, pairs, text, time } from '../loose.ts';
import type { Pass } from '../model.ts';

/** The event's own scalars, and its tags. */
export const attributes: Pass = (raw, event, arrival) => {
  const stated = time(raw.timestamp);
  event.at = correctedTime(stated, arrival);
  event.clockShift = shiftOf(stated, event.at);
  if (event.clockShift) event.notes.push("timestamp: corrected for the sender's clock");
  if (stated === null && raw.timestamp != null)
    event.notes.push('timestamp: unreadable, so the time of arrival is used');

  event.level = level(raw.level) ?? 'error';
  if (raw.level != null && !level(raw.level)) event.notes.push('level: unknown, so error is used');

  event.tags = pairs(raw.tags);
  event.platform = name(raw.platform, 64);
  event.logger = name(raw.logger);
  event.transaction = name(raw.transaction ?? raw.culprit, 1024);
  event.release = name(raw.release);
  event.dist = name(raw.dist, 64);
  event.environment = name(raw.environment) ?? name(event.tags.environment) ?? 'production';
  event.fingerprint = array(raw.fingerprint)
    .map((part) => text(part))
    .filter((part) => part !== null);
  const unknown = event.fingerprint.findIndex((part) => !isKnownVariable(variableIn(part) ?? 'default'));
  if (unknown >= 0)
    event.notes.push(
      `fingerprint: part ${unknown + 1} is an unknown variable, so the default grouping stands for it`,
    );

  const server = name(raw.server_name);
  if (server) event.tags.server_name ??= server;
};
