import type { Runtime } from './runtime.ts';

/** The Java and Kotlin runtimes. */
export const jvm: Runtime = {
  messages: `
    Cannot invoke "{}" because "{}" is null
    Cannot invoke "{}" because the return value of "{}" is null
    Cannot read field "{}" because "{}" is null
    Cannot assign field "{}" because "{}" is null
    Cannot read the array length because "{}" is null
    Cannot load from {} array because "{}" is null
    Cannot store to {} array because "{}" is null
    Index {n} out of bounds for length {n}
    Index: {n}, Size: {n}
    Index: {n} Size: {n}
    String index out of range: {n}
    begin {n}, end {n}, length {n}
    Range [{n}, {n}) out of bounds for length {n}
    / by zero
    integer overflow
    Non-terminating decimal expansion; no exact representable decimal result.
    Rounding necessary
    For input string: "{}"
    Cannot parse null string
    empty String
    class {} cannot be cast to class {} ({})
    {} cannot be cast to {}
    No enum constant {}
    No value present
    Duplicate key {} (attempted merging values {} and {})
    Comparison method violates its general contract!
    stream has already been operated upon or closed
    Text '{}' could not be parsed at index {n}
    Unparseable date: "{}"
    Invalid UUID string: {}
    Illegal character in {} at index {n}: {place}
    Java heap space
    GC overhead limit exceeded
    Read timed out
    Connect timed out
    Connection reset
    Socket closed
    Stream closed
    {place} (No such file or directory)
    {place} (Permission denied)
    Could not initialize class {}
    Failed to start component {}
    lateinit property {} has not been initialized
    Parameter specified as non-null is null: method {}, parameter {}
    null cannot be cast to non-null type {}
    {} must not be null
    List is empty.
    Collection contains no element matching the predicate.
    Key {} is missing in the map.
    Required value was null.
    Failed requirement.
    Check failed.
    Job was cancelled`,
  types: `
    java.lang.Exception java.lang.Throwable java.lang.RuntimeException java.lang.NullPointerException
    java.lang.ArithmeticException java.lang.ArrayIndexOutOfBoundsException java.lang.IndexOutOfBoundsException
    java.lang.StringIndexOutOfBoundsException java.lang.ClassCastException java.lang.ClassNotFoundException
    java.lang.IllegalArgumentException java.lang.IllegalStateException java.lang.InterruptedException
    java.lang.NumberFormatException java.lang.SecurityException java.lang.UnsupportedOperationException
    java.lang.NoSuchMethodException java.lang.NoSuchMethodError java.lang.NoClassDefFoundError
    java.lang.ExceptionInInitializerError java.lang.OutOfMemoryError java.lang.StackOverflowError
    java.lang.UnsatisfiedLinkError java.lang.reflect.InvocationTargetException java.io.IOException
    java.io.UncheckedIOException java.io.FileNotFoundException java.io.EOFException java.net.BindException
    java.net.ConnectException java.net.SocketException java.net.SocketTimeoutException java.net.UnknownHostException
    java.nio.file.NoSuchFileException java.sql.SQLException java.time.format.DateTimeParseException
    java.util.ConcurrentModificationException java.util.NoSuchElementException
    java.util.concurrent.ExecutionException java.util.concurrent.CompletionException
    java.util.concurrent.TimeoutException java.util.concurrent.RejectedExecutionException
    java.security.InvalidKeyException java.security.KeyStoreException javax.net.ssl.SSLHandshakeException
    kotlin.UninitializedPropertyAccessException LifecycleException DataIntegrityViolationException
    LazyInitializationException BeanCreationException`,
  names: `
    java.lang.String java.lang.Integer java.lang.Long java.lang.Object java.util.List java.util.Map
    java.util.List.size java.util.Map.get String.length Integer.intValue <init> <clinit>`,
};
