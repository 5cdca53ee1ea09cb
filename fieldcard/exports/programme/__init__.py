"""The exports that hold all of a programme's species."""
