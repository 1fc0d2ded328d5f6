var maps =
{
  "1": { "cls": "animates", "id": "wall" },
  "21": { "cls": "items", "id": "yellowKey" },
  "27": { "cls": "items", "id": "redGem" },
  "28": { "cls": "items", "id": "blueGem" },
  "31": { "cls": "items", "id": "redPotion" },
  "48": { "cls": "items", "id": "lamp" },
  "56": { "cls": "items", "id": "elixir" },
  "81": {
    "cls": "animates",
    "id": "yellowDoor",
    "trigger": "openDoor",
    "doorInfo": {
      "keys": { "yellowKey": 1 }
    }
  },
  "85": {
    "cls": "animates",
    "id": "gate",
    "trigger": "openDoor",
    "doorInfo": {
      "keys": { "specialKey": 1 }
    }
  },
  "87": { "cls": "terrains", "id": "upFloor" },
  "88": { "cls": "terrains", "id": "downFloor" },
  "121": { "cls": "npcs", "id": "smith" },
  "123": { "cls": "npcs", "id": "keeper" },
  "124": { "cls": "npcs", "id": "ferryman" },
  "131": { "cls": "npcs", "id": "chandler" },
  "201": { "cls": "enemys", "id": "seaSlime" },
  "205": { "cls": "enemys", "id": "stormBat" },
  "209": { "cls": "enemys", "id": "drownedSailor" },
  "246": { "cls": "enemys", "id": "leech" },
  "227": { "cls": "enemys", "id": "captain" },
  "245": { "cls": "enemys", "id": "wrecker" }
}
