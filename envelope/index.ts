export { type KeyCarriers, keyFromRequest, resolveKey } from './auth.ts';
export { type Dsn, formatDsn, parseDsn } from './dsn.ts';
export { decompress, type Encoding, parseEncoding } from './encoding.ts';
export {
  type Envelope,
  type Item,
  MAX_ITEMS,
  parseEnvelope,
  parseEventId,
  serializeEnvelope,
} from './envelope.ts';
export { EnvelopeError, tooLarge } from './error.ts';
export { type JsonObject, readJson, readJsonObject } from './json.ts';
export { envelopeFromSecurityReport, envelopeFromStore } from './legacy.ts';
