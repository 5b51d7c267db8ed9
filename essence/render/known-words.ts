// The words that fill essences, at their true cost: the format's own, and the commonest of errors and code.

const ONE_TOKEN = `
  accepted accounts address admin affected aggregate allowed already amount and android app application
  apply are argument arguments array async attribute available await before blast body bounds breadcrumbs
  button call callback can candidate cannot capture carrier cart catch cause change changes charge
  checkout chunk class click client code column commit company component components configuration
  connection const constraint constructor contact contacts content context continue controllers could
  count country coupon create created currency current cursor customer customers data database default
  define delta deprecated depth descriptor detail directory discount dispatch dist does duplicate element
  email environment error estimated event events exact example exception expected export express extra
  failed false fatal file first following for form format found frame frames free from func function
  gateway generated get github global handle handled handler has have headers hidden html http https
  hydrate import index info information input insert instance instead instructions internal invalid
  invoice issue issues items java javascript jobs join json kind label labels last layer length level lib
  library line lines link locals logger logs main mapping match math maximum message method middleware
  minor missing module modules more must name names native never new next node not nothing notice null
  number object only operator option options order orders origin output page panel parameter parse parts
  password path payload payment payments percent place plan please pointer pool post price process
  production project properties property props proto provider quantity query quote radius range rate react
  read reading reason receipt received recommended record reference refresh register relative release
  remove removed render repeat replace report reports repositories repository request requested response
  result results return round route router routes routing rows running runtime sales save schema script
  seconds sections security seen self serialize serve server services session set shipping shop short
  should signup similar since slug source space span split spring src start starting static status stream
  street string strings structure summary support supported syntax system tags target team template text
  that the this thread throw title token tokens tool toolbar total trace transaction trim true trust type
  types undefined unexpected unique unit unknown unsupported update user users using valid validation
  value version visit warn was webpack weight will window with without wrapped you zone`;

const TWO_TOKENS =
  'actionability correlations deployed environments hydration suspect symbolicated unhandled untrusted';

export const KNOWN_WORDS = new Map(
  [ONE_TOKEN, TWO_TOKENS].flatMap((words, index) =>
    words
      .trim()
      .split(/\s+/)
      .map((word) => [word, index + 1]),
  ),
);
