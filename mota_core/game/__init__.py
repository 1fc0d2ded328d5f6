"""What a floor, a hero, a monster and an episode are: frozen, typed data."""
