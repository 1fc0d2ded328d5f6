"""Why a move cost HP: the lines with and without it, its cause, and their wording."""
