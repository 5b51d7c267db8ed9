import type { Runtime } from './runtime.ts';

/** Go's runtime and standard library. */
export const go: Runtime = {
  messages: `
    runtime error: {message}
    invalid memory address or nil pointer dereference
    index out of range [{n}] with length {n}
    index out of range [{n}]
    slice bounds out of range [{}]
    slice bounds out of range [{}] with capacity {n}
    slice bounds out of range [{}] with length {n}
    integer divide by zero
    makeslice: len out of range
    hash of unhashable type {}
    assignment to entry in nil map
    concurrent map writes
    concurrent map read and map write
    send on closed channel
    close of closed channel
    close of nil channel
    all goroutines are asleep - deadlock!
    sync: negative WaitGroup counter
    interface conversion: interface {} is {}, not {}
    interface conversion: {} is {}, not {}
    interface conversion: {} is not {}: missing method {}
    context deadline exceeded
    context deadline exceeded (Client.Timeout exceeded while awaiting headers)
    context canceled
    EOF
    unexpected EOF
    i/o timeout
    no such host
    no such file or directory
    permission denied
    connection refused
    connection reset by peer
    broken pipe
    use of closed network connection
    connect: {message}
    open {place}: {message}
    stat {place}: {message}
    dial tcp {place}: {message}
    dial tcp: lookup {place}: {message}
    read tcp {place}: read: {message}
    write tcp {place}: write: {message}
    Get "{place}": {message}
    Post "{place}": {message}
    exec: "{place}": executable file not found in $PATH
    exit status {n}
    strconv.{}: parsing "{}": invalid syntax
    strconv.{}: parsing "{}": value out of range
    parsing time "{}" as "{}": cannot parse "{}" as "{}"
    invalid character '{}' looking for beginning of value
    unexpected end of JSON input
    json: cannot unmarshal {} into Go value of type {}
    json: cannot unmarshal {} into Go struct field {} of type {}
    sql: no rows in result set
    sql: database is closed
    sql: transaction has already been committed or rolled back
    rpc error: code = {} desc = {message}`,
  types: `
    *errors.errorString *errors.joinError *fmt.wrapError *fs.PathError *net.OpError *net.DNSError *url.Error
    *strconv.NumError *json.SyntaxError *json.UnmarshalTypeError *runtime.TypeAssertionError runtime.errorString
    runtime.boundsError runtime.plainError context.deadlineExceededError syscall.Errno`,
  names: `
    Atoi ParseInt ParseFloat ParseBool int64 float64 main HandlerFunc.ServeHTTP`,
};
