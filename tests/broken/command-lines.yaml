task: Work.
x-text: &text
  properties: {text: {type: string}, word: {type: string, pattern: '^\w+$'}, count: {type: integer}}
tools:
  option: {parameters: *text, command: {argv: [grep, -r, "{{ args.text }}", .]}}
  shell: {parameters: *text, command: {argv: [timeout, 5, bash, -lc, "cat {{ args.text }}"]}}
  program: {parameters: *text, command: {argv: ["{{ args.text }}"]}}
  piped: {parameters: *text, command: {argv: [python3], stdin: "print({{ args.text }})"}}
  after_dashes: {parameters: *text, command: {argv: [grep, "--include={{ args.text }}", --, "{{ args.text }}"]}}
  after_script: {parameters: *text, command: {argv: [sh, -c, 'cat -- "$1"', sh, "{{ args.text }}"]}}
  held: {parameters: *text, command: {argv: [head, -n, "{{ args.count }}", "{{ args.word }}"]}}
  of_the_author: {parameters: *text, command: {argv: [cat, "{{ args.text }}"]}}
agents:
  A: {tools: [option, shell, program, piped, after_dashes, after_script, held]}
flow:
  steps: [{agent: A}, {tool: of_the_author, args: {text: notes.txt}}]
