# yaml-language-server: $schema=../schemas/workflow.schema.json
name: tokyo
description: 日時・天気・立ち寄り先をツールで確かめてから、午後の過ごし方を提案する Magentic チーム。
task: ${MAGENTIC_TASK:-今日の午後は東京駅の周辺にいます。現在の日時、東京の天気、立ち寄り先を先に確認してから、持ち物、過ごし方、注意点を教えてください。}

models:
  default:
    base_url: ${OPENAI_BASE_URL:-http://localhost:1234/v1}
    model: ${OPENAI_MODEL:-openai/gpt-oss-20b}
    api_key: ${OPENAI_API_KEY:-}
    max_tokens: 2000
    structured_output: ${MAGENTIC_FORCE_MANAGER_LEDGER_SCHEMA:-true}

tools:
  get_date_time:
    description: 現在の日時を返す。
    template: '{{ now("%Y-%m-%d %H:%M:%S") }}'

  get_weather_forecast:
    description: 都市の今日の天気を返す。
    parameters: &city
      type: object
      properties:
        city: {type: string}
      required: [city]
    lookup:
      key: "{{ args.city }}"
      rows:
        - match: [東京, tokyo]
          result: 東京は晴れ時々くもり、最高24℃、最低18℃。夕方は涼しく、折りたたみ傘があると安心。
        - match: [大阪, osaka]
          result: 大阪はくもり、最高26℃、最低20℃。日中は暖かいので、水分補給を。
        - match: [札幌, sapporo]
          result: 札幌は小雨、最高14℃、最低8℃。上着と防水の靴がおすすめ。
      otherwise: &unknown_city "{{ args.city }}の情報はありません。対応する都市は東京、大阪、札幌だけです。"

  get_city_highlights:
    description: 都市の立ち寄り先を返す。
    parameters: *city
    lookup:
      key: "{{ args.city }}"
      rows:
        - match: [東京, tokyo]
          result: 上野公園、東京駅周辺のカフェ、浅草の食べ歩き、隅田川の夕景。
        - match: [大阪, osaka]
          result: 中之島、梅田スカイビル、道頓堀、大阪城公園。
        - match: [札幌, sapporo]
          result: 大通公園、北海道庁旧本庁舎、札幌時計台、すすきの。
      otherwise: *unknown_city

agents:
  Manager:
    instructions: チームのまとめ役として事実を整理し、計画を立て、担当を選びます。最終回答は日本語で書きます。
    max_tokens: 14000
  TimeAgent:
    description: 現在の日時を調べる。
    instructions: 必ず get_date_time を使い、結果だけを日本語一文で答えます。
    tools: [get_date_time]
  WeatherAgent:
    description: 都市の天気を調べる。
    instructions: 必ず get_weather_forecast を使い、結果だけを日本語一文で答えます。
    tools: [get_weather_forecast]
  LocalGuideAgent:
    description: 立ち寄り先を調べ、過ごし方を提案する。
    instructions: get_city_highlights の場所だけで、天気と時刻に合う過ごし方を日本語三文以内で提案します。確認済みなら再取得しません。営業時間や詳細は創作しません。
    tools: [get_city_highlights]

flow:
  magentic:
    manager: Manager
    participants: [TimeAgent, WeatherAgent, LocalGuideAgent]
    plan_review: ${MAGENTIC_REQUIRE_PLAN_REVIEW:-true}
    auto_approve: ${MAGENTIC_AUTO_APPROVE_PLAN:-true}
    trace_ledger: ${MAGENTIC_TRACE_MANAGER_LEDGER:-false}
    facts:
      current_date_time: {tool: get_date_time}
      weather: {tool: get_weather_forecast, quote: '\d+℃'}
      city_highlights: {tool: get_city_highlights}
    # A manager that never says "satisfied" gets two more rounds once the facts are in.
    finish_when: "{{ not missing_facts and rounds_since_new_fact >= 2 }}"
    prompts:
      progress_ledger: {file: ../templates/progress_ledger.j2}
      final_answer: |
        {% if limit %}
        The work stopped at its limit, {{ limit }}. Say what was left undone.
        {% endif %}
        {% if missing_facts or unavailable_facts %}
        There is no data for: {{ (missing_facts + unavailable_facts) | join(", ") }}. Say so plainly, and put nothing in its place.
        {% endif %}
        Now write the final answer to the user, in Japanese, as a short guide in Markdown under these headings:
        ### 現在の日時 (the date and the time of day, copied exactly as the tool gave them)
        ### 天気
        ### 持ち物 (a list, each with its reason)
        ### 過ごし方 (a numbered route through the verified places, with what to do at each, and no clock times)
        ### 注意点
        Name no place and no number that no tool gave.
        {% if quotes %}
        It must contain these, spelt just so: {{ quotes | join(", ") }}
        {% endif %}
    ledger_schema: {file: ../schemas/progress_ledger.json}

limits:
  max_rounds: ${MAGENTIC_MAX_ROUNDS:-8}
  max_stalls: ${MAGENTIC_MAX_STALLS:-2}
  max_resets: ${MAGENTIC_MAX_RESETS:-2}
