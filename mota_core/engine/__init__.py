"""The rules of the game as Numba kernels that work on arrays.

No kernel allocates memory, so all are compiled without Numba's reference counting, which would slow every call.
"""
