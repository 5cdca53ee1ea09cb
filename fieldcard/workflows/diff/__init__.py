"""Compare two saved cards."""
