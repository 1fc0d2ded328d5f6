"""The Gymnasium environment, and the drawing of its states."""
