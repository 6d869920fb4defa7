"""Guardian's own files: the SQLite store and the logs."""
