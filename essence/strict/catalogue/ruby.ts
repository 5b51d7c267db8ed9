import type { Runtime } from './runtime.ts';

/** Ruby. Since 3.4 it opens a quote with an apostrophe, and before that with a backtick. */
export const ruby: Runtime = {
  messages: `
    undefined method \`{}' for {}
    undefined method '{}' for {}
    undefined method \`{}' for nil:NilClass
    undefined method \`{}' for an instance of {}
    undefined method '{}' for an instance of {}
    undefined method '{}' for class {}
    undefined local variable or method \`{}' for {}
    undefined local variable or method '{}' for {}
    undefined local variable or method '{}' for an instance of {}
    private method \`{}' called for {}
    private method '{}' called for {}
    uninitialized constant {}
    wrong number of arguments (given {}, expected {})
    missing keyword: :{}
    unknown keyword: :{}
    key not found: {}
    key not found: :{}
    index {n} outside of array bounds: {}
    no implicit conversion of {} into {}
    no implicit conversion from nil to integer
    {} can't be coerced into {}
    can't convert {} into {}
    can't modify frozen {}: {}
    comparison of {} with {} failed
    divided by 0
    invalid value for {}(): {}
    invalid byte sequence in {}
    incompatible character encodings: {} and {}
    stack level too deep
    no block given (yield)
    execution expired
    cannot load such file -- {place}
    unexpected token at '{}'
    {n}: unexpected token at '{}'
    No such file or directory @ rb_sysopen - {place}
    Permission denied @ rb_sysopen - {place}
    Connection refused - connect(2) for {place}
    Failed to open TCP connection to {place} ({message})`,
  types: `
    StandardError ArgumentError NoMethodError FrozenError LoadError LocalJumpError SystemStackError FloatDomainError
    IOError JSON::ParserError Date::Error Timeout::Error Net::ReadTimeout Net::OpenTimeout Errno::ENOENT
    Errno::EACCES Errno::ECONNREFUSED Errno::ECONNRESET Errno::EPIPE`,
  names: `
    NilClass TrueClass FalseClass Integer Float Hash each <main>`,
};
