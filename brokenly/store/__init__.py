"""The database: its tables, its queries and every transaction."""
