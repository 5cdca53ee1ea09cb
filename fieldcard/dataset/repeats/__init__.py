"""Find the rows that are of one animal or one herd."""
