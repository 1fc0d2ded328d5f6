"""From episodes to decisions, and the tables that hold them."""
