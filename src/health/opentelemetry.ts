import { plural } from '../../essence/trust/safe.ts';
import { readStats } from '../stats.ts';
import type { Check } from './check.ts';

/** The counts never fall, so a fault that was mended stops showing once it is a smaller part of them than this. */
const TOLERATED = 0.01;

export const checkOpenTelemetry: Check = async ({ store: { db } }, { id }) => {
  const { items, dropped } = await readStats(db, [id]);
  const requests = (items.otlp_traces ?? 0) + (items.otlp_logs ?? 0);
  const invalid = dropped.invalid_otlp ?? 0;
  if (invalid === 0)
    return {
      message: requests > 0 ? 'OTLP requests arrive, and can be decoded.' : 'No OTLP request has arrived.',
    };
  return {
    message: `${invalid} of ${plural(requests, 'OTLP request')} could not be decoded.`,
    remedy:
      invalid < requests * TOLERATED
        ? undefined
        : 'Set OTEL_EXPORTER_OTLP_PROTOCOL=http/protobuf, and check that no proxy changes the body or its Content-Type or Content-Encoding.',
  };
};
