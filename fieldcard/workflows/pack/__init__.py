"""Fit, verify and print cards, redoing only what has changed."""
