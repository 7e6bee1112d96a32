# yaml-language-server: $schema=../schemas/workflow.schema.json
name: starter
description: Looks up the weather, and says what to pack.
task: I am going to Lisbon tomorrow. What should I pack?

# The model is LM Studio's, unless OPENAI_BASE_URL and OPENAI_MODEL name another.

tools:
  forecast:
    description: Tomorrow's weather in a city.
    parameters:
      type: object
      properties:
        city: {type: string}
      required: [city]
    lookup:
      key: "{{ args.city }}"
      rows:
        - {match: [Lisbon], result: "Sunny and windy, up to 23°C."}
        - {match: [Oslo], result: "Sleet all day, up to 2°C."}
      otherwise: There is no forecast for {{ args.city }}.

agents:
  Manager:
    instructions: You advise travellers. Keep everything to two or three sentences.
  Forecaster:
    description: Looks up the weather.
    instructions: Always use your tool, and report its result in one sentence.
    tools: [forecast]

flow:
  magentic:
    manager: Manager
    participants: [Forecaster]
    gather: first
    facts:
      # No exit 0 unless this tool has answered, and the answer has its temperature.
      weather: {tool: forecast, quote: '\d+°C'}
    finish_when: "{{ not missing_facts and rounds_since_new_fact >= 1 }}"
