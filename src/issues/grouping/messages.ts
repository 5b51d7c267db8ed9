// What a message says about which bug it is: its words without its values, and the codes in it.

/** Past this, a message is a dump of data. */
const READ_LENGTH = 1000;

/** How Chrome, Firefox and Safari each word one failure, and what stands for all of them. */
const WORDINGS: [RegExp, string][] = [
  [/^Cannot (?:read|set) properties of (undefined|null) \(\w+ '(.*)'\)$/, '$2 of $1'],
  [/^Cannot (?:read|set) property '(.*)' of (undefined|null)$/, '$1 of $2'],
  [/^can't access property "([^"]*)"(?:, .* is| of) (undefined|null)$/, '$1 of $2'],
  [/^(undefined|null) is not an object \(evaluating '.*\.([\w$]+)(?: ?=.*)?'\)$/, '$2 of $1'],
  [/^(?:.*?\.)??([\w$]+) is not a function(?:\. \(In .*)?$/, '$1 is not a function'],
  [/^Can't find variable: (.*)$/, '$1 is not defined'],
  [/^(?:Failed to fetch|Load failed|NetworkError when attempting to fetch resource\.)(?: \(.*\))?$/, 'fetch'],
  [
    /^(?:Failed to fetch|error loading) dynamically imported module.*|^Importing a module script failed\.$/,
    'import',
  ],
  [/^(?:Maximum call stack size exceeded\.?|too much recursion)$/, 'recursion'],
  [/^JSON(?:\.parse| Parse error): .*|^Unexpected (?:end of JSON input$|token .*JSON.*)/s, 'JSON'],
  [/^(?:Invalid time value|invalid date|Invalid Date)$/, 'date'],
  [/^(Minified React error)\b.*/s, '$1'],
];

/** What differs between two reports of one bug. The wider shapes go first. */
const VALUES = new RegExp(
  [
    String.raw`\b[a-z][a-z+]{1,15}://\S+`,
    String.raw`\[(?:Filtered|email|ip)\]|\bminified:[\w$]+`,
    String.raw`(?:\b[A-Z]:)?[\\/]{1,2}(?:Users|home)[\\/]{1,2}[^\\/\s]+|(?<![\w.])/root(?=/)`,
    String.raw`\b(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun|Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\b`,
    // Any word with a digit in it: a number, an id, a hash, a date.
    String.raw`(?<![\w-])(?=[\w-]*\d)[\w-]+(?:[.,:/]\d[\w-]*)*`,
    String.raw`(?<==)(?:"[^"]*"|'[^']*')|(?<==|['"]: ?)(?:[Tt]rue|[Ff]alse|TRUE|FALSE)\b`,
  ].join('|'),
  'g',
);

/** The values that databases and parsers quote, after the words that bring them in. */
const QUOTED_VALUES =
  /(Duplicate entry |Incorrect \w+ value: |invalid input (?:syntax|value) for [\w ]{1,60}: |For input string: |with base \d+: |to float: )(?:'.*?'|".*?")(?!\w)|(\)=|duplicate key value is )\(.*\)|(dup key: )\{.*\}|(\nparams: |\[parameters: |Failing row contains ).*/g;

/** How databases word their failures where a driver gives no SQL state. One query can fail in any of these ways. */
const DATABASE_FAILURES = [
  'violates (?:unique|check|foreign key|not-null|exclusion) constraint|violates row-level security',
  '(?:[Uu]nique|UNIQUE|CHECK|NOT NULL|FOREIGN KEY|[Ff]oreign key) constraint (?:failed|fails|violated)',
  'Duplicate entry|E11000|cannot be null|Data too long|value too long|invalid input syntax|numeric field overflow',
  String.raw`(?:column|relation|function|operator)(?= (?:\S+ of relation )?\S+ does not exist)`,
  'Unknown column|no such (?:table|column)|Invalid (?:column|object) name|syntax error at|error in your SQL syntax',
  'too many clients|Too many connections|remaining connection slots|Connection terminated|server has gone away',
  'deadlock detected|Deadlock found|Lock wait timeout|database is locked|could not serialize access',
  'due to (?:statement|lock) timeout|permission denied for|read-only transaction|current transaction is aborted',
];

const STATUSES = [
  /\b(?:status(?:[ _]?code)?|HTTP(?:\/[\d.]{1,3}| error| code)?|response code|responded(?: with)?)(?: of| was)?\W{1,4}([1-5]\d\d)(?![\w-]|\.\d)/gi,
  /\b([45]\d\d)\W{1,3}(?:(?:Client|Server) Error|Bad (?:Request|Gateway)|Unauthorized|Payment Required|Forbidden|Not Found|Method Not|Request Timeout|Conflict|Gone|Unprocessable|Too Many|Internal Server|Service (?:Temporarily )?Unavailable|Gateway Time)/g,
];

/** Numbers and names that say which failure it was. The first group of each is the code. */
const CODES = [
  ...STATUSES,
  new RegExp(`(${DATABASE_FAILURES.join('|')})`, 'g'),
  /\bMinified React error #(\d+)/g,
  /(?:\berr(?:no|or[ _]?code)|\bos error|\bWinError|\bexit (?:code|status)|\(code|"code"|^Code:|Domain=\S{1,80} Code)[ :="]{1,3}(-?\d{1,6})\b/gi,
  /\b(E(?:CONN[A-Z]+|ADDR[A-Z]+|NO(?:ENT|SPC|MEM|TFOUND|TDIR|TEMPTY)|ACCES|PERM|EXIST|ISDIR|MFILE|PIPE|BUSY|ROFS|TIMEDOUT|(?:HOST|NET)UNREACH|AI_AGAIN))\b/g,
  /\b(?:SQLSTATE\W{1,2}|ORA-|HRESULT:? )(\w{5,10})\b/g,
  /\brpc error: code = (\w+)/g,
];

/** A message without its ids and numbers, and the same in every browser. */
export function messageShape(message: string): string {
  const start = message.slice(0, READ_LENGTH);
  const wording = WORDINGS.find(([pattern]) => pattern.test(start));
  return (wording ? start.replace(...wording) : start)
    .replace(QUOTED_VALUES, '$1$2$3$4#')
    .replace(VALUES, '#')
    .replace(/\s+/g, ' ')
    .trim();
}

export function codesIn(message: string, patterns = CODES): string[] {
  const start = message.slice(0, READ_LENGTH);
  return patterns.flatMap((pattern) =>
    start.search(pattern) < 0 ? [] : Array.from(start.matchAll(pattern), ([, code = '']) => code),
  );
}

export function statusIn(message: string): string | undefined {
  return codesIn(message, STATUSES)[0];
}
