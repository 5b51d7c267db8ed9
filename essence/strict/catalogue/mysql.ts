import type { Runtime } from './runtime.ts';

/** MySQL and MariaDB, with what their drivers put around a message. */
export const mysql: Runtime = {
  messages: `
    ({n}, "{message}")
    ({n}, '{message}')
    Error {n} ({}): {message}
    Duplicate entry '{}' for key '{name}'
    Column '{name}' cannot be null
    Field '{name}' doesn't have a default value
    Unknown column '{name}' in '{}'
    Unknown column '{name}' in 'field list'
    Unknown column '{name}' in 'where clause'
    Unknown database '{}'
    Table '{name}' doesn't exist
    Table '{name}' already exists
    Data too long for column '{name}' at row {n}
    Data truncated for column '{name}' at row {n}
    Out of range value for column '{name}' at row {n}
    Incorrect {} value: '{}' for column {name} at row {n}
    Column count doesn't match value count at row {n}
    Subquery returns more than 1 row
    Cannot add or update a child row: a foreign key constraint fails ({})
    Cannot delete or update a parent row: a foreign key constraint fails ({})
    You have an error in your SQL syntax;{advice} near '{}' at line {n}
    Deadlock found when trying to get lock;{advice}
    Lock wait timeout exceeded;{advice}
    Access denied for user '{place}'@'{place}' (using password: {})
    Too many connections
    MySQL server has gone away
    Lost connection to MySQL server during query
    Connection lost: The server closed the connection.`,
  types: `
    Mysql2::Error *mysql.MySQLError SQLIntegrityConstraintViolationException mysqli_sql_exception`,
  names: `
    MySQL MariaDB PRIMARY`,
  packages: `
    mysql mysql2 pymysql`,
};
