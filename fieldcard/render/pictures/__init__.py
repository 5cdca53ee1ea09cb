"""The parts of pictures.pdf, and how they share its sides."""
