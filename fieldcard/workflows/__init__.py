"""What each command does. Files are written only here."""
