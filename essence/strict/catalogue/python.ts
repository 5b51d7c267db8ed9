import type { Runtime } from './runtime.ts';

/** CPython and its standard library, with the clients that most programs use. */
export const python: Runtime = {
  messages: `
    '{}' object has no attribute '{}'
    '{}' object has no attribute '{}'. Did you mean: '{}'?
    type object '{}' has no attribute '{}'
    module '{place}' has no attribute '{}'
    '{}' object is not subscriptable
    '{}' object is not callable
    '{}' object is not iterable
    '{}' object does not support item assignment
    '{}' object does not support the context manager protocol
    '{}' object cannot be interpreted as an integer
    argument of type '{}' is not iterable
    object of type '{}' has no len()
    object {} can't be used in 'await' expression
    Object of type {} is not JSON serializable
    unhashable type: '{}'
    name '{}' is not defined
    local variable '{}' referenced before assignment
    cannot access local variable '{}' where it is not associated with a value
    No module named '{place}'
    cannot import name '{}' from '{place}' ({place})
    division by zero
    float division by zero
    integer division or modulo by zero
    integer modulo by zero
    math domain error
    list index out of range
    tuple index out of range
    string index out of range
    list assignment index out of range
    pop from empty list
    list.remove(x): x not in list
    {} is not in list
    {} is not a valid {}
    list indices must be integers or slices, not {}
    string indices must be integers
    string indices must be integers, not '{}'
    dictionary changed size during iteration
    invalid literal for int() with base {n}: {}
    could not convert string to float: {}
    cannot convert float {} to integer
    int() argument must be a string, a bytes-like object or a real number, not '{}'
    float() argument must be a string or a real number, not '{}'
    unsupported operand type(s) for {}: '{}' and '{}'
    '{}' not supported between instances of '{}' and '{}'
    can only concatenate {} (not "{}") to {}
    can't multiply sequence by non-int of type '{}'
    sequence item {n}: expected str instance, {} found
    a bytes-like object is required, not '{}'
    expected string or bytes-like object, got '{}'
    not all arguments converted during string formatting
    not enough values to unpack (expected {n}, got {n})
    too many values to unpack (expected {})
    cannot unpack non-iterable {} object
    {}() missing 1 required positional argument: '{}'
    {}() missing {n} required positional arguments: {}
    {}() missing 1 required keyword-only argument: '{}'
    {}() got an unexpected keyword argument '{}'
    {}() got multiple values for argument '{}'
    {}() takes {n} positional argument but {n} were given
    {}() takes {n} positional arguments but {n} were given
    {}() takes {n} positional arguments but 1 was given
    {}() arg is an empty sequence
    {}() iterable argument is empty
    maximum recursion depth exceeded
    maximum recursion depth exceeded while calling a Python object
    maximum recursion depth exceeded in comparison
    can't compare offset-naive and offset-aware datetimes
    can't subtract offset-naive and offset-aware datetimes
    time data {} does not match format {}
    Invalid isoformat string: {}
    day is out of range for month
    month must be in 1..12
    badly formed hexadecimal UUID string
    '{}' codec can't decode byte {n} in position {n}: invalid start byte
    '{}' codec can't decode byte {n} in position {n}: invalid continuation byte
    '{}' codec can't decode byte {n} in position {n}: ordinal not in range(128)
    '{}' codec can't encode character {} in position {n}: ordinal not in range({n})
    Expecting value: line {n} column {n} (char {n})
    Extra data: line {n} column {n} (char {n})
    Expecting property name enclosed in double quotes: line {n} column {n} (char {n})
    Expecting '{}' delimiter: line {n} column {n} (char {n})
    [<class 'decimal.ConversionSyntax'>]
    [<class 'decimal.DivisionByZero'>]
    [<class 'decimal.InvalidOperation'>]
    [Errno {n}] {message}
    [Errno {n}] {message}: '{place}'
    I/O operation on closed file.
    Event loop is closed
    no running event loop
    unhandled errors in a TaskGroup
    unhandled errors in a TaskGroup ({n} sub-exception)
    unhandled errors in a TaskGroup ({n} sub-exceptions)
    Command '{place}' returned non-zero exit status {n}.
    HTTP Error {n}: {message}
    {n} Client Error: {message} for url: {place}
    {n} Server Error: {message} for url: {place}
    {}(host='{place}', port={n}): Max retries exceeded with url: {place} (Caused by {})
    {}(host='{place}', port={n}): Read timed out. (read timeout={})
    Remote end closed connection without response
    Exception on {place} [{}]`,
  types: `
    Exception BaseException ArithmeticError AttributeError BrokenPipeError CancelledError ConnectionError
    ConnectionRefusedError ConnectionResetError EOFError ExceptionGroup FileExistsError FileNotFoundError
    ImportError IndexError IsADirectoryError KeyError KeyboardInterrupt LookupError MemoryError ModuleNotFoundError
    NameError NotImplementedError OSError OverflowError PermissionError RecursionError StopIteration SystemExit
    UnboundLocalError UnicodeDecodeError UnicodeEncodeError ValueError ZeroDivisionError JSONDecodeError
    InvalidOperation CalledProcessError HTTPError URLError ReadTimeout ConnectTimeout MaxRetryError SSLError
    RemoteDisconnected SoftTimeLimitExceeded`,
  names: `
    NoneType str int float bool list dict tuple set Decimal datetime coroutine function generator self append items
    keys strip upper lower ascii latin-1 HTTPConnectionPool HTTPSConnectionPool root __main__ __init__ __call__
    <module> <lambda> <listcomp> <dictcomp> <genexpr>`,
  packages: `
    asyncio json requests urllib3 flask werkzeug starlette fastapi sqlalchemy celery sentry_sdk`,
};
