task: Plan {{ inputs.cty }}.
inputs: {city: {type: string}}
tools:
  get_weather: {template: sunny}
agents:
  Manager: {instruction: Lead.}
  WeatherAgent: {tools: [get_wether]}
flow:
  magentic:
    manager: Manager
    participants: [WetherAgent]
