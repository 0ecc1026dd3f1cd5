"""One encoding a file. The catalog finds them by scanning this package."""
