"""Critical states as a data set, and the scoring of answers to it. docs/positions.md describes both."""
