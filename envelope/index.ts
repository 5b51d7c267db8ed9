export { type KeyCarriers, keyFromRequest, resolveKey } from './auth.ts';
export { type Dsn, formatDsn, parseDsn } from './dsn.ts';
export { decompress, decompressSmall, type Encoding, inflate, parseEncoding } from './encoding.ts';
export {
  type Envelope,
  type Item,
  type KeepBytes,
  MAX_HEADER_BYTES,
  MAX_ITEMS,
  parseEnvelope,
  parseEventId,
  serializeEnvelope,
  streamEnvelope,
} from './envelope.ts';
export { EnvelopeError, tooLarge } from './error.ts';
export { type JsonObject, readJson, readJsonObject } from './json.ts';
export { envelopeFromSecurityReport, envelopeFromStore } from './legacy.ts';
export { cutJson, skimJson } from './skim.ts';
