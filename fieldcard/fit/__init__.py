"""From training rows, or from a published formula, to a rounded rule."""
