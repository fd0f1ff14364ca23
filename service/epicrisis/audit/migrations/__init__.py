"""Each file in `versions` brings the tables from one schema version to the next. Once released, it never changes."""
