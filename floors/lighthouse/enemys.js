var enemys =
{
  "seaSlime": { "hp": 40, "atk": 14, "def": 2, "money": 6, "exp": 3, "special": 0 },
  "stormBat": { "hp": 55, "atk": 19, "def": 5, "money": 8, "exp": 5, "special": 1 },
  "drownedSailor": { "hp": 70, "atk": 24, "def": 8, "money": 10, "exp": 6, "special": 0 },
  "leech": { "hp": 40, "atk": 16, "def": 6, "money": 6, "exp": 4, "special": 11, "vampire": 0.25 },
  "captain": { "hp": 90, "atk": 26, "def": 10, "money": 12, "exp": 8, "special": 0 },
  "wrecker": { "hp": 170, "atk": 38, "def": 15, "money": 0, "exp": 0, "special": 22, "damage": 30 }
}
