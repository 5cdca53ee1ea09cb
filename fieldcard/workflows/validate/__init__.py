"""Try a saved card on other animals, or rescale it to them."""
