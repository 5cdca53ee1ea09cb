"""Dose tables, by band of weight."""
