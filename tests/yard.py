"""The small floor that most tests play on, and one floor in both file formats."""

from mota_core.formats.floors.drawn import read_drawn

# The gem first: 10 for the slime and 36 for the boss. Without it the boss costs 63.
FLOOR = read_drawn(
    """
map = '''
a 1 @ Z
# # 2 #
'''
hero = { hp = 60, atk = 8, def = 3 }
monsters.1 = { name = "Slime", hp = 18, atk = 8, def = 2, gold = 3 }
monsters.2 = { name = "Bat", hp = 18, atk = 13, def = 2 }
monsters.Z = { name = "Boss", hp = 30, atk = 12, def = 4, boss = true }
items.a = { name = "Red Gem", atk = 2 }
""",
    "yard",
)
GEM, SLIME, BAT, BOSS = range(4)


NUMERIC = """1
2 4
0 27 201 34
1 33 81 299
2 1 0 75 200 30 60 10 10
2
201 20 8 2 0 0
299 30 12 4 0 1
0 0 0 0 0 0
100 8 3 0 0 1 0 0 0 0 0
"""
DRAWN = """
map = '''
@ a 1 p
# q Y Z
'''
hero = { hp = 100, atk = 8, def = 3, yellow = 1 }
monsters.1 = { hp = 20, atk = 8, def = 2 }
monsters.Z = { hp = 30, atk = 12, def = 4, abilities = ["first strike"], boss = true }
items = { a = { atk = 2 }, p = { hp = 30 }, q = { hp = 60 } }
"""
