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
    duplicate key value violates unique constraint "{}"
    Key ({})=({}) already exists.
    Key ({})=({}) is not present in table "{}".
    Key ({})=({}) is still referenced from table "{}".
    Failing row contains ({}).
    null value in column "{}" violates not-null constraint
    null value in column "{}" of relation "{}" violates not-null constraint
    insert or update on table "{}" violates foreign key constraint "{}"
    update or delete on table "{}" violates foreign key constraint "{}" on table "{}"
    new row for relation "{}" violates check constraint "{}"
    relation "{}" does not exist
    relation "{}" already exists
    column "{}" does not exist
    column {} does not exist
    column "{}" of relation "{}" does not exist
    column reference "{}" is ambiguous
    column "{}" must appear in the GROUP BY clause or be used in an aggregate function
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
    permission denied for table {}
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
