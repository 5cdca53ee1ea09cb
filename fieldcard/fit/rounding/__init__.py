"""Round a fitted rule to numbers that are easy to key."""
