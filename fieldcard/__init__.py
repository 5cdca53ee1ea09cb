"""Fit, verify and print field cards."""
