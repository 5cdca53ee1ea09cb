"""Ways to use a rule by hand. Each holds the numbers that go on paper, and reads them as a person would."""
