"""The weigh tape."""
