"""A floor on which the published search drops the better state."""

# Fighting 1 first costs 30 HP, and its gem makes 2 free. Fighting 2 first costs 2 HP, and 1 then costs 10.
SHORT_CUT = {
    "goal": "boss",
    "map": [["Zd1@2a"]],
    "hero": {"hp": 100, "atk": 10, "def": 0},
    "monsters": {
        "1": {"hp": 40, "atk": 10, "def": 0},
        "2": {"hp": 20, "atk": 2, "def": 0},
        "Z": {"hp": 40, "atk": 12, "def": 10, "boss": True},
    },
    "items": {"a": {"atk": 10}, "d": {"def": 2}},
}
