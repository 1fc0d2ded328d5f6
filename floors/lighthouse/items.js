var items =
{
  "yellowKey": { "cls": "tools" },
  "lamp": { "cls": "constants" },
  "redGem": { "cls": "items", "itemEffect": "core.status.hero.atk += core.values.redGem * core.status.thisMap.ratio" },
  "blueGem": { "cls": "items", "itemEffect": "core.status.hero.def += 3" },
  "redPotion": { "cls": "items", "itemEffect": "core.status.hero.hp += 120" },
  "elixir": { "cls": "items", "itemEffect": "core.status.hero.hp *= 2" }
}
