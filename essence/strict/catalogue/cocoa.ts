import type { Runtime } from './runtime.ts';

/** Foundation, UIKit and Swift. */
export const cocoa: Runtime = {
  messages: `
    -[{} {}]: unrecognized selector sent to instance {n}
    +[{} {}]: unrecognized selector sent to class {n}
    *** -[{} {}]: index {n} beyond bounds for empty array
    *** -[{} {}]: index {n} beyond bounds [{}]
    *** -[{} {}]: object cannot be nil
    *** -[{} {}]: key cannot be nil
    *** -[{} {}]: attempt to insert nil object from objects[{n}]
    *** Collection {} was mutated while being enumerated.
    {} this class is not key value coding-compliant for the key {}.
    Invalid update: invalid number of rows in section {n}. {}
    Fatal error: {message}
    {place}:{n}: Fatal error: {message}
    Unexpectedly found nil while unwrapping an Optional value
    Unexpectedly found nil while implicitly unwrapping an Optional value
    Index out of range
    Range requires lowerBound <= upperBound
    'try!' expression unexpectedly raised an error: {}
    Could not cast value of type '{}' ({n}) to '{}' ({n}).
    Exception {n}, Code {n}, Subcode {n}
    Signal {n}, Code {n}
    Attempted to dereference null pointer.
    Attempted to dereference garbage pointer {n}.
    {message} > Attempted to dereference null pointer.
    {message} > Attempted to dereference garbage pointer {n}.
    App hanging for at least {n} ms.
    The OS watchdog terminated your app, possibly because it overused RAM.
    The request timed out.
    Code: {n}`,
  types: `
    NSException NSError NSGenericException NSInternalInconsistencyException NSInvalidArgumentException
    NSRangeException NSUnknownKeyException NSCocoaErrorDomain NSURLErrorDomain NSPOSIXErrorDomain EXC_BAD_ACCESS
    EXC_BAD_INSTRUCTION EXC_BREAKPOINT EXC_CRASH EXC_ARITHMETIC EXC_I386_GPFLT EXC_I386_INVOP KERN_INVALID_ADDRESS
    KERN_PROTECTION_FAILURE App~Hanging WatchdogTermination`,
  names: `
    NSNull NSArray NSDictionary NSString __NSArrayM __NSArrayI __NSDictionaryM __NSCFString UIColor UIView
    objectAtIndex objectAtIndexedSubscript insertObject:atIndex setObject:forKey objc_msgSend`,
};
