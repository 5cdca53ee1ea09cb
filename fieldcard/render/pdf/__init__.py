"""Turn HTML into a checked PDF with WeasyPrint."""
