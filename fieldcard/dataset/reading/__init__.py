"""Read a CSV file or a workbook into a table, and its cells as numbers or levels."""
