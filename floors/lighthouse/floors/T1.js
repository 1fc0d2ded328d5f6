main.floors.T1 =
{
  "floorId": "T1",
  "map": [
    [1, 87, 1, 1, 1, 131, 1],
    [1, 0, 205, 0, 0, 0, 1],
    [1, 1, 1, 0, 1, 85, 1],
    [28, 81, 0, 0, 1, 201, 1],
    [1, 1, 1, 88, 1, 48, 1]
  ],
  "downFloor": [3, 3],
  "upFloor": [1, 1],
  "changeFloor": {
    "3,4": { "floorId": ":before", "stair": "upFloor" },
    "1,0": { "floorId": ":next", "stair": "downFloor" }
  },
  "events": {
    "5,0": [
      { "type": "openShop", "id": "chandlery" }
    ]
  }
}
