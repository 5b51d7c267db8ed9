import type { Runtime } from './runtime.ts';

/** PostgreSQL, with what its drivers put around a message. */
export const postgresql: Runtime = {
  messages: `
    ERROR: {message}
    ERROR:  {message}
    FATAL:  {message}
    pq: {message}
    ERROR: {message} (SQLSTATE {})
    {message} DETAIL:  {message}
    {message} Detail: {message}
    {message} LINE {n}: {}
    duplicate key value violates unique constraint "{name}"
    Key ({name})=({}) already exists.
    Key ({name})=({}) is not present in table "{name}".
    Key ({name})=({}) is still referenced from table "{name}".
    Failing row contains ({}).
    null value in column "{name}" violates not-null constraint
    null value in column "{name}" of relation "{name}" violates not-null constraint
    insert or update on table "{name}" violates foreign key constraint "{name}"
    update or delete on table "{name}" violates foreign key constraint "{name}" on table "{name}"
    new row for relation "{name}" violates check constraint "{name}"
    relation "{name}" does not exist
    relation "{name}" already exists
    column "{name}" does not exist
    column {name} does not exist
    column "{name}" of relation "{name}" does not exist
    column reference "{}" is ambiguous
    column "{name}" must appear in the GROUP BY clause or be used in an aggregate function
    function {} does not exist
    operator does not exist: {} {} {}
    database "{}" does not exist
    invalid input syntax for type {}: "{}"
    invalid input value for enum {}: "{}"
    invalid byte sequence for encoding "UTF8": {}
    value too long for type character varying({n})
    value "{}" is out of range for type {}
    integer out of range
    numeric field overflow
    date/time field value out of range: "{}"
    syntax error at or near "{}"
    syntax error at end of input
    more than one row returned by a subquery used as an expression
    there is no unique or exclusion constraint matching the ON CONFLICT specification
    bind message supplies {n} parameters, but prepared statement "{}" requires {n}
    deadlock detected
    could not serialize access due to concurrent update
    current transaction is aborted, commands ignored until end of transaction block
    canceling statement due to statement timeout
    canceling statement due to lock timeout
    cannot execute {} in a read-only transaction
    permission denied for table {name}
    password authentication failed for user "{}"
    sorry, too many clients already
    terminating connection due to administrator command
    server closed the connection unexpectedly{}
    Connection terminated unexpectedly
    timeout exceeded when trying to connect`,
  types: `
    error DatabaseError DataError IntegrityError InterfaceError OperationalError ProgrammingError UniqueViolation
    ForeignKeyViolation NotNullViolation UndefinedColumn UndefinedTable PSQLException PostgresError
    PG::UniqueViolation PG::UndefinedColumn PG::UndefinedTable PG::ConnectionBad *pq.Error *pgconn.PgError`,
  names: `
    bigint numeric text uuid timestamp jsonb`,
  packages: `
    pg pg-pool pg-protocol psycopg psycopg2`,
};
