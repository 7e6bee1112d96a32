# yaml-language-server: $schema=../schemas/workflow.schema.json
name: dice
description: コンテキストプロバイダーがリクエストをどう変えるかを見る。
task: 今何時ですか？

inputs:
  mode: {type: string, enum: [plain, add, replace], default: add}

tools:
  GetDateTime:
    description: 現在の日時を返す。
    template: '{{ now("%Y-%m-%d %H:%M:%S") }}'
  GetDiceRoll:
    description: サイコロを振り、1 から 6 の目を返す。
    template: サイコロの目は {{ random(1, 6) }} です。

context:
  clock:
    when: "{{ inputs.mode != 'replace' }}"
    add:
      # A small model says that it looked, or rolled, and does not. A turn cannot end without its facts.
      facts:
        time: {tool: GetDateTime, quote: '\d\d:\d\d'}
  dice:
    when: "{{ inputs.mode == 'add' }}"
    add:
      instructions: {text: "サイコロを頼まれたら {{GetDiceRoll}} を呼び、出た目を伝えます。"}
      messages:
        - {role: user, content: サイコロも振ってください。}
      tools: [GetDiceRoll]
      facts:
        roll: {tool: GetDiceRoll, quote: '\d'}
  greeting_only:
    when: "{{ inputs.mode == 'replace' }}"
    replace:
      instructions: ""
      messages:
        - {role: user, content: こんにちは}
      tools: []

agents:
  Assistant:
    # `text` keeps the braces from being read as a template.
    instructions: {text: "日本語で短く答えます。時刻を聞かれたら、必ず {{GetDateTime}} を呼びます。"}
    tools: [GetDateTime]
    context: [clock, dice, greeting_only]
    max_tokens: 5000

flow:
  agent: Assistant
