"""The dose chart, a label's words, and the table that leads to a band."""
