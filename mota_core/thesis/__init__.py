"""Algorithm 4.1 of the thesis, and what its step-through shows."""
