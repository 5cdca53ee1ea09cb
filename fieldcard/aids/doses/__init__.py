"""The dose chart gives the amount of each drug, by band of weight."""
