"""One file for each kind of PDF."""
