"""The results database: one SQLite file per tournament."""
