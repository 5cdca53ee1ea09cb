"""Calculator steps, and the simulated calculators that work them."""
