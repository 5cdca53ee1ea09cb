"""Write a first spec for a data file."""
