import { countTokens as cl100k } from 'gpt-tokenizer/encoding/cl100k_base';
import { countTokens as o200k } from 'gpt-tokenizer/encoding/o200k_base';

const asText = { disallowedSpecial: new Set() };

/** What `text` really costs: the higher count of two tokenizers. */
export const realTokens = (text) => Math.max(o200k(text, asText), cl100k(text, asText));
