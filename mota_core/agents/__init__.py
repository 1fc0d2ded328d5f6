"""Scripted players. Each returns its game as the nodes that it acts on, in order."""
