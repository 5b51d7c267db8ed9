import type { Runtime } from './runtime.ts';

/** SQLite, with what its drivers put around a message. */
export const sqlite: Runtime = {
  messages: `
    SQLITE_CONSTRAINT: {message}
    SQLITE_ERROR: {message}
    SQLITE_BUSY: {message}
    {message} (code {})
    {message} (code {}): , while compiling: {}
    UNIQUE constraint failed: {}
    UNIQUE constraint failed: {}, {}
    NOT NULL constraint failed: {}
    CHECK constraint failed: {}
    FOREIGN KEY constraint failed
    no such table: {}
    no such column: {}
    no such function: {}
    table {} has no column named {}
    table {} already exists
    table {} has {n} columns but {n} values were supplied
    duplicate column name: {}
    ambiguous column name: {}
    near "{}": syntax error
    incomplete input
    datatype mismatch
    too many SQL variables
    database is locked
    database or disk is full
    database disk image is malformed
    disk I/O error
    file is not a database
    unable to open database file
    attempt to write a readonly database
    cannot start a transaction within a transaction`,
  types: `
    SqliteError SQLite3Error SQLiteException SQLiteConstraintException SQLiteFullException
    SQLite3::ConstraintException SQLite3::BusyException`,
  packages: `
    better-sqlite3 sqlite3`,
};
