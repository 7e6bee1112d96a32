task: Go.
agents:
  A:
    output_schema:
      type: object
      properties:
        n: {type: int}
flow: {agent: A}
