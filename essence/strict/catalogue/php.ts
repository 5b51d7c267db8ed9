import type { Runtime } from './runtime.ts';

/** PHP. */
export const php: Runtime = {
  messages: `
    Warning: {message}
    Notice: {message}
    Deprecated: {message}
    Undefined variable \${}
    Undefined variable: {}
    Undefined array key {}
    Undefined index: {}
    Undefined offset: {n}
    Undefined property: {}::\${}
    Undefined constant "{}"
    Attempt to read property "{}" on {}
    Attempt to assign property "{}" on {}
    Trying to access array offset on {}
    Trying to access array offset on value of type {}
    Trying to get property '{}' of non-object
    Call to a member function {}() on {}
    Call to undefined function {}()
    Call to undefined method {}::{}()
    Call to private method {}::{}() from {}
    Class "{}" not found
    Cannot access private property {}::\${}
    Cannot access offset of type {} on {}
    Cannot modify readonly property {}::\${}
    Cannot use object of type {} as array
    Cannot assign {} to property {}::\${} of type {}
    Typed property {}::\${} must not be accessed before initialization
    Object of class {} could not be converted to {}
    Array to string conversion
    A non-numeric value encountered
    Unsupported operand types: {} {} {}
    Modulo by zero
    Unhandled match case {}
    Syntax error
    foreach() argument must be of type array|object, {} given
    {}(): Argument #{n} (\${}) must be of type {}, {} given
    {}(): Argument #{n} (\${}) must be of type {}, {} given, called in {place} on line {n}
    {}(): Return value must be of type {}, {} returned
    {}(): Passing null to parameter #{n} (\${}) of type {} is deprecated
    Too few arguments to function {}(), {n} passed in {place} on line {n} and {} expected
    {}({place}): Failed to open stream: {message}
    Failed opening required '{place}' {}
    Allowed memory size of {n} bytes exhausted (tried to allocate {n} bytes)
    Maximum execution time of {n} seconds exceeded
    Cannot modify header information - headers already sent{}
    SQLSTATE[{}]: {message}
    SQLSTATE[HY000]: General error: {n} {message}
    SQLSTATE[23000]: Integrity constraint violation: {n} {message}
    SQLSTATE[HY000] [{n}] {message}`,
  types: `
    ErrorException ArgumentCountError DivisionByZeroError ParseError UnhandledMatchError InvalidArgumentException
    LogicException OutOfBoundsException UnexpectedValueException JsonException PDOException`,
  names: `
    stdClass Closure Countable strlen count array_map file_get_contents json_decode`,
};
