"""Decide which rows are left out, and record why."""
