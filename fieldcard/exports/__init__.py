"""Export a verified card as a phone page, a workbook and an XLSForm."""
