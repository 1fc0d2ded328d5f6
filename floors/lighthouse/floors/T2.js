main.floors.T2 =
{
  "floorId": "T2",
  "map": [
    [1, 88, 1, 121, 1, 1, 1],
    [1, 0, 246, 0, 0, 227, 56],
    [1, 31, 1, 209, 1, 1, 1],
    [1, 1, 1, 0, 1, 1, 1],
    [1, 1, 1, 87, 1, 1, 1]
  ],
  "downFloor": [1, 1],
  "changeFloor": {
    "1,0": { "floorId": ":before", "stair": "upFloor" }
  },
  "events": {
    "3,0": [
      {
        "type": "if",
        "condition": "status:exp<12",
        "true": [
          "Come back when you have learnt more."
        ],
        "false": [
          { "type": "setValue", "name": "status:exp", "operator": "-=", "value": "12" },
          { "type": "setValue", "name": "status:atk", "operator": "+=", "value": "5" },
          { "type": "hide" }
        ]
      }
    ],
    "3,4": {
      "enable": false,
      "data": [
        {
          "type": "changeFloor",
          "floorId": "T3",
          "loc": [3, 4]
        }
      ]
    }
  },
  "afterBattle": {
    "5,1": [
      "Avenge me!",
      {
        "type": "function",
        "function": "function(){\ncore.setEnemy('drownedSailor', 'atk', 40);\ncore.setEnemy('drownedSailor', 'money', 20);\n}"
      }
    ]
  }
}
