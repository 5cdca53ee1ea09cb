"""Charts that are read with a ruler or by eye."""
