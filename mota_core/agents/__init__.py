"""Players, states as text, and positions to test players on."""
