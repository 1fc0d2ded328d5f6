"""Finds good routes where the exact search is too large. Nothing here proves that a route is the best."""
