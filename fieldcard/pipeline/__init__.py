"""The stages in order: spec and data, fit, verify, render, publish."""
