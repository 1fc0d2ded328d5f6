var data =
{
  "main": {
    "floorIds": [
      "T0",
      "T1",
      "T2",
      "T3"
    ]
  },
  "firstData": {
    "title": "The Lighthouse",
    "floorId": "T0",
    "hero": {
      "hp": 200,
      "atk": 12,
      "def": 6,
      "loc": { "x": 3, "y": 4 }
    },
    "shops": [
      {
        "id": "chandlery",
        "choices": [
          {
            "text": "hp +100",
            "need": "status:money>=18",
            "action": [
              { "type": "setValue", "name": "status:money", "operator": "-=", "value": "18" },
              { "type": "setValue", "name": "status:hp", "operator": "+=", "value": "100" }
            ]
          },
          {
            "text": "atk +3",
            "need": "status:money>=18",
            "action": [
              { "type": "setValue", "name": "status:money", "operator": "-=", "value": "18" },
              { "type": "setValue", "name": "status:atk", "operator": "+=", "value": "3" }
            ]
          },
          {
            "text": "def +3",
            "need": "status:money>=18",
            "action": [
              { "type": "setValue", "name": "status:money", "operator": "-=", "value": "18" },
              { "type": "setValue", "name": "status:def", "operator": "+=", "value": "3" }
            ]
          }
        ]
      }
    ]
  },
  "values": { "redGem": 3 }
}
