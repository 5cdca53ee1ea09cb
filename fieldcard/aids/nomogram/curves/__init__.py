"""Charts of labelled curves on a grid, alone or in a chain."""
