"""Check a table against the columns, units and levels that a spec or a saved card expects."""
