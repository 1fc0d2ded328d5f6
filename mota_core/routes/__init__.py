"""Finds good routes, without proof, where exact search is too large."""
