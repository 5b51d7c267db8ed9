import type { Runtime } from './runtime.ts';

/** MySQL and MariaDB, with what their drivers put around a message. */
export const mysql: Runtime = {
  messages: `
    ({n}, "{message}")
    ({n}, '{message}')
    Error {n} ({}): {message}
    Duplicate entry '{}' for key '{}'
    Column '{}' cannot be null
    Field '{}' doesn't have a default value
    Unknown column '{}' in '{}'
    Unknown column '{}' in 'field list'
    Unknown column '{}' in 'where clause'
    Unknown database '{}'
    Table '{}' doesn't exist
    Table '{}' already exists
    Data too long for column '{}' at row {n}
    Data truncated for column '{}' at row {n}
    Out of range value for column '{}' at row {n}
    Incorrect {} value: '{}' for column {} at row {n}
    Column count doesn't match value count at row {n}
    Subquery returns more than 1 row
    Cannot add or update a child row: a foreign key constraint fails ({})
    Cannot delete or update a parent row: a foreign key constraint fails ({})
    You have an error in your SQL syntax; check the manual that corresponds to your {} server version for the right syntax to use near '{}' at line {n}
    Deadlock found when trying to get lock; try restarting transaction
    Lock wait timeout exceeded; try restarting transaction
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
