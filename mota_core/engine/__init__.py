"""The rules of the game: the damage formula, and the moves as kernels that work on arrays."""
