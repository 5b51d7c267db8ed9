import type { Runtime } from './runtime.ts';

/** SQLite, with what its drivers put around a message. */
export const sqlite: Runtime = {
  messages: `
    SQLITE_CONSTRAINT: {message}
    SQLITE_ERROR: {message}
    SQLITE_BUSY: {message}
    {message} (code {})
    {message} (code {}): , while compiling: {}
    UNIQUE constraint failed: {name}
    UNIQUE constraint failed: {name}, {}
    NOT NULL constraint failed: {name}
    CHECK constraint failed: {name}
    FOREIGN KEY constraint failed
    no such table: {name}
    no such column: {name}
    no such function: {}
    table {name} has no column named {name}
    table {name} already exists
    table {name} has {n} columns but {n} values were supplied
    duplicate column name: {name}
    ambiguous column name: {name}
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
