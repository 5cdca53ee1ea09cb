"""Read a user's file into a checked table of animals, and split it into training and test rows."""
