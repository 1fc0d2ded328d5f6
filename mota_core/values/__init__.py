"""What the other packages ask of the solver. Raw arrays and sentinels go no further up."""
