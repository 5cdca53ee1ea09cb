"""Lay out verified aids as pages, print them with WeasyPrint, and check the result."""
