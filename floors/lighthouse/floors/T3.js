main.floors.T3 =
{
  "floorId": "T3",
  "map": [
    [1, 1, 1, 245, 1, 1, 1],
    [1, 1, 1, 246, 1, 1, 1],
    [1, 1, 31, 209, 0, 27, 1],
    [1, 1, 1, 0, 1, 1, 1],
    [1, 1, 1, 0, 1, 1, 1]
  ],
  "canFlyTo": false,
  "afterBattle": {
    "3,0": [
      { "type": "win", "reason": "The coast is safe." }
    ]
  }
}
