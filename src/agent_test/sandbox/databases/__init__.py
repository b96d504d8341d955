"""What differs between SQLite, PostgreSQL and MySQL or MariaDB."""
