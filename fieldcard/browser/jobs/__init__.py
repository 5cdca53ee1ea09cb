"""The work that the page asks of the core. It runs in worker processes, and gives plain values."""
