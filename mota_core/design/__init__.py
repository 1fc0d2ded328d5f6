"""The floor lab: generating floors, and checking them against the design targets."""
