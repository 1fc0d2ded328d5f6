main.floors.T0 =
{
  "floorId": "T0",
  "map": [
    [1, 1, 1, 87, 1, 1, 1],
    [27, 201, 0, 0, 0, 81, 31],
    [1, 1, 1, 0, 1, 1, 1],
    [1, 1, 1, 124, 1, 1, 1],
    [123, 0, 0, 0, 0, 0, 0]
  ],
  "upFloor": [3, 1],
  "changeFloor": {
    "3,0": { "floorId": ":next", "stair": "downFloor" }
  },
  "events": {
    "3,3": [
      "You will need this.",
      {
        "type": "function",
        "function": "function(){\ncore.addItem('yellowKey');\n}"
      },
      { "type": "hide" }
    ],
    "0,4": [
      {
        "type": "if",
        "condition": "switch:A",
        "true": [
          {
            "type": "if",
            "condition": "item:lamp",
            "true": [
              "The light burns again.",
              { "type": "setValue", "name": "item:lamp", "value": "0" },
              { "type": "setValue", "name": "status:hp", "value": "status:hp*4/3" },
              { "type": "setValue", "name": "status:atk", "value": "status:atk*4/3" },
              { "type": "setValue", "name": "status:def", "value": "status:def*4/3" },
              {
                "type": "show",
                "loc": [
                  [3, 4]
                ],
                "floorId": "T2"
              },
              { "type": "hide" }
            ],
            "false": [
              "Bring me the lamp."
            ]
          }
        ],
        "false": [
          "I have opened the gate upstairs.",
          { "type": "setValue", "name": "switch:A", "value": "true" },
          {
            "type": "hide",
            "loc": [
              [5, 2]
            ],
            "floorId": "T1"
          }
        ]
      }
    ]
  }
}
