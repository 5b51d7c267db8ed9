// Tokens in the path of a link that lets its holder in: to reset a password, accept an invitation or sign in.
import { FILTERED, type Pattern } from './patterns.ts';

const PURPOSE =
  '[Rr]eset|[Pp]assword|[Vv]erif|[Cc]onfirm|[Aa]ctivat|[Ii]nvit|[Mm]agic|[Tt]oken|[Uu]nsubscribe|[Rr]ecover|[Uu]nlock|[Ss]ign[-_]?[Ii]n|[Ll]ogin|[Ss]hare|[Ss]ecret';
const SEGMENT = /(?<=\/)[\w.~=%:+-]{16,}/g;
/** Words, however they are joined, and perhaps a file's extension. */
const WORDS = /^(?:(?:[A-Z]?[a-z]{2,}(?![a-z])|[A-Z]{2,}(?![A-Za-z])|v?\d{1,4}(?![\dA-Za-z]))[-_.:]{0,2})+$/;
/** A script's folders may be hashes, and its uploads are found by them. */
const SOURCE_FILE = /\.(?:[cm]?[jt]sx?|map|css|py|rb|php|go|java)(?::\d+){0,2}$/;

export const LINK_TOKEN: Pattern = {
  hint: new RegExp(`(?:${PURPOSE})[\\w-]{0,30}/`),
  shape: new RegExp(String.raw`(?:${PURPOSE})[\w-]{0,30}/[^\s"'<>?#]+`, 'g'),
  mask: (path) =>
    SOURCE_FILE.test(path)
      ? path
      : path.replace(SEGMENT, (segment) => (WORDS.test(segment) ? segment : FILTERED)),
};
