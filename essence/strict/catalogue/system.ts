import type { Runtime } from './runtime.ts';

/** What operating systems say, whichever language passes it on. */
export const system: Runtime = {
  messages: `
    No such file or directory
    Permission denied
    Operation not permitted
    File exists
    Is a directory
    Not a directory
    Too many open files
    No space left on device
    Read-only file system
    Cannot allocate memory
    Invalid argument
    Resource temporarily unavailable
    Address already in use
    Broken pipe
    Connection refused
    Connection reset by peer
    Connection timed out
    Network is unreachable
    No route to host
    Name or service not known
    Temporary failure in name resolution
    Segmentation fault
    Segfault
    BusError
    Trap
    Abort
    Fatal Error: Unhandled C++ Exception
    Fatal Error: {}
    Fatal Error: EXC_BAD_ACCESS / {}
    Fatal Error: EXC_BAD_INSTRUCTION / {}
    Fatal Error: {n} / {n}`,
  types: `
    SIGABRT SIGBUS SIGFPE SIGILL SIGKILL SIGPIPE SIGSEGV SIGTRAP SEGV_MAPERR SEGV_ACCERR
    EXCEPTION_ACCESS_VIOLATION_READ EXCEPTION_ACCESS_VIOLATION_WRITE EXCEPTION_ACCESS_VIOLATION_EXEC
    EXCEPTION_INT_DIVIDE_BY_ZERO EXCEPTION_STACK_OVERFLOW EXCEPTION_BREAKPOINT Unhandled~C++~Exception panic`,
};
