// Whether a project is set up rightly, and what to do where it is not.

import type { Answer } from '../../api/index.ts';
import type { Context } from '../context.ts';
import type { Project } from '../projects/projects.ts';
import type { Check } from './check.ts';
import { checkOpenTelemetry } from './opentelemetry.ts';
import { checkAlerts, checkBridge, checkUpstream } from './outgoing.ts';
import { checkEvents, checkMaps, checkParked } from './received.ts';
import { checkFrames, checkReleases, checkRepository } from './source.ts';

/** By name, in the order in which they are shown. */
const CHECKS: Record<string, Check> = {
  events: checkEvents,
  opentelemetry: checkOpenTelemetry,
  repository: checkRepository,
  releases: checkReleases,
  frames: checkFrames,
  maps: checkMaps,
  upstream: checkUpstream,
  alerts: checkAlerts,
  bridge: checkBridge,
  parked: checkParked,
};

export async function checkHealth(
  context: Context,
  project: Project,
  withDetail: boolean,
): Promise<Answer<'read_health'>> {
  const checks: Answer<'read_health'>['checks'] = [];
  for (const [name, check] of Object.entries(CHECKS)) {
    const { message, remedy = null, detail } = await check(context, project);
    checks.push({
      name,
      ok: remedy === null,
      message: withDetail && detail ? `${message} (${detail})` : message,
      remedy,
    });
  }
  return { checks };
}
