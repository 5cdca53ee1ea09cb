"""Reads finished PDFs and rule.json as a stranger would. Nothing in this folder imports fieldcard."""
