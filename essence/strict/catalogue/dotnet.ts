import type { Runtime } from './runtime.ts';

/** .NET and Mono. */
export const dotnet: Runtime = {
  messages: `
    Object reference not set to an instance of an object.
    Object reference not set to an instance of an object
    Index was outside the bounds of the array.
    Index was out of range. Must be non-negative and less than the size of the collection.
    {message} (Parameter '{}')
    {message} Parameter name: {}
    Value cannot be null.
    Specified argument was out of the range of valid values.
    Attempted to divide by zero.
    Arithmetic operation resulted in an overflow.
    Value was either too large or too small for an {}.
    Input string was not in a correct format.
    The input string '{}' was not in a correct format.
    String '{}' was not recognized as a valid {}.
    The given key was not present in the dictionary.
    The given key '{}' was not present in the dictionary.
    An item with the same key has already been added. Key: {}
    Sequence contains no elements
    Sequence contains no matching element
    Sequence contains more than one element
    Collection was modified; enumeration operation may not execute.
    Nullable object must have a value.
    Specified cast is not valid.
    Unable to cast object of type '{}' to type '{}'.
    Cannot access a disposed object. Object name: '{}'.
    Operation is not valid due to the current state of the object.
    The method or operation is not implemented.
    Exception of type '{}' was thrown.
    Exception has been thrown by the target of an invocation.
    The type initializer for '{}' threw an exception.
    One or more errors occurred.
    One or more errors occurred. ({message})
    A task was canceled.
    The operation was canceled.
    The operation has timed out.
    The request was canceled due to the configured HttpClient.Timeout of {n} seconds elapsing.
    Response status code does not indicate success: {n} ({message}).
    Could not find file '{place}'.
    Could not find a part of the path '{place}'.
    Access to the path '{place}' is denied.
    Could not load file or assembly '{place}'{}
    Unable to resolve service for type '{}' while attempting to activate '{}'.
    The JSON value could not be converted to {}. Path: {} | LineNumber: {n} | BytePositionInLine: {n}.
    An error occurred while saving the entity changes. See the inner exception for details.`,
  types: `
    System.Exception System.AggregateException System.ArgumentException System.ArgumentNullException
    System.ArgumentOutOfRangeException System.DivideByZeroException System.FormatException
    System.IndexOutOfRangeException System.InvalidCastException System.InvalidOperationException
    System.NotImplementedException System.NotSupportedException System.NullReferenceException
    System.ObjectDisposedException System.OperationCanceledException System.OutOfMemoryException
    System.OverflowException System.TimeoutException System.TypeInitializationException
    System.UnauthorizedAccessException System.Collections.Generic.KeyNotFoundException System.IO.IOException
    System.IO.FileNotFoundException System.IO.DirectoryNotFoundException System.Net.Http.HttpRequestException
    System.Net.Sockets.SocketException System.Reflection.TargetInvocationException System.Text.Json.JsonException
    System.Threading.Tasks.TaskCanceledException Microsoft.EntityFrameworkCore.DbUpdateException`,
  names: `
    System.String System.Int32 System.Int64 System.Object Int32 DateTime MoveNext`,
};
