"""Make a programme's pack from its species' cards, as values."""
