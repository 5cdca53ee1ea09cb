"""The report, for whoever approves the card."""
