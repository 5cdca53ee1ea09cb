"""Apply a saved rule to new animals."""
