"""A user's file, read into a checked table of animals; and the split into training and test rows."""
