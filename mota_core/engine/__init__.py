"""The rules of the game on arrays, as Numba kernels. None allocates, so no call pays for reference counting."""
