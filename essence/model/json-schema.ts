import { z } from 'zod';
import { essenceSchema, pageSchema } from './schema.ts';
import { SCHEMA_VERSION } from './terms.ts';

const PUBLISHED = {
  essence: { schema: essenceSchema, title: 'Error essence' },
  page: { schema: pageSchema, title: 'Hydration page' },
};

/** The published JSON Schema (draft 2020-12) of an essence, or of a hydration tool's answer. */
export function jsonSchema(of: keyof typeof PUBLISHED): object {
  const { schema, title } = PUBLISHED[of];
  const { $schema, ...body } = z.toJSONSchema(schema, {
    target: 'draft-2020-12',
    // A pattern says the same, and validators without a format library refuse a schema that names a format.
    override: ({ jsonSchema }) => void delete jsonSchema.format,
  });
  return {
    $schema,
    $id: `urn:error-essence:${of}:${SCHEMA_VERSION}`,
    title: `${title} ${SCHEMA_VERSION}`,
    ...body,
  };
}
