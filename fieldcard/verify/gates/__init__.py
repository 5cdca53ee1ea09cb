"""The gates that an aid must pass before it is printed."""
