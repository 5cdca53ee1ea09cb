"""The addresses of the page, with one file for each part of it."""
