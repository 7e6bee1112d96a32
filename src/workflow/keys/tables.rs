//! The sections of a workflow file, one line a key.

use super::Shape::*;
use super::{Key, Section};

const fn section(name: &'static str, keys: &'static [Key]) -> Section {
    Section { name, shares: None, kinds: &[], keys }
}

const APPROVAL: Key = Key("approval", Choice(&["never", "ask"]), "Whether a person must allow each call. Default: never.");
const ENV: Key = Key("env", Named(&Any), "Further environment variables; the only way that a secret reaches the program.");
const HEADERS: Key = Key("headers", Named(&Any), "HTTP headers, which may hold secrets.");
const ROOT: Key = Key("root", Prose, "The folder that no path may leave. Default: the current one.");
const PATH: Key = Key("path", Required(&Prose), "The file, from the root.");

pub static WORKFLOW: Section = section("workflow", &[
    Key("version", Count, "The version of this file's format: 1."),
    Key("name", Text, "The workflow's name. Default: the file's."),
    Key("description", Text, "What the workflow is for; shown to a model that has it as a tool."),
    Key("task", Prose, "What to work on, unless the command line gives a task."),
    Key("inputs", Named(&Schema), "Values given with --input. Each is required unless it has a default."),
    Key("models", Named(&Map(&MODEL)), "Model servers by name."),
    Key("agents", Named(&Map(&AGENT)), "Agents by name."),
    Key("tools", Named(&Map(&TOOL)), "Tools by name."),
    Key("mcp_servers", Named(&Map(&MCP_SERVER)), "MCP servers by name."),
    Key("state", Named(&Schema), "Values that providers keep, each starting at its default."),
    Key("context", Named(&Map(&PROVIDER)), "Context providers by name."),
    Key("flow", Required(&Map(&FLOW)), "How the agents work."),
    Key("answer", Prose, "What the run prints. Default: the flow's answer."),
    Key("fail_when", Prose, "A condition on the finished run that makes the exit code 7."),
    Key("prompts", Prompts, "Replacements for built-in prompts."),
    Key("secrets", Map(&SECRETS), "Exceptions to which variables count as secrets."),
    Key("limits", Map(&LIMITS), "Where the run stops and answers with what it has."),
]);

pub static SECRETS: Section = section("secrets", &[
    Key("include", List(&Text), "Variables that are secrets although their names do not say so."),
    Key("exclude", List(&Text), "Variables that are not secrets although their names say so."),
]);

pub static LIMITS: Section = section("limits", &[
    Key("max_rounds", Count, "Magentic rounds, across resets. Default: 20."),
    Key("max_stalls", Count, "Stalls before a replan. Default: 3."),
    Key("max_resets", Count, "Replans. Default: 2."),
    Key("max_tool_rounds", Count, "Rounds of tool calls in one turn. Default: 8."),
    Key("max_iterations", Count, "Passes of a loop. Default: 20."),
    Key("max_model_calls", Count, "Model calls for the run, or for one item under each. Default: 1000."),
    Key("max_tool_output", Text, "The size of one tool result. Default: 256 KiB."),
    Key("max_total_tokens", Count, "Tokens read and written."),
    Key("timeout", Duration, "The time of all calls together."),
]);

static SAMPLING: Section = section("sampling", &[
    Key("max_tokens", Count, "The cap on one reply, reasoning included. Default: 2000."),
    Key("temperature", Number, "The sampling temperature."),
    Key("seed", Count, "The sampling seed."),
    Key("reasoning_effort", Text, "How long a reasoning model thinks, such as low."),
    Key("extra_body", Named(&Any), "Further fields for each request."),
]);

pub static MODEL: Section = Section { name: "model", shares: Some(&SAMPLING), kinds: &[], keys: &[
    Key("base_url", Text, "The server's address. Default: OPENAI_BASE_URL, or LM Studio's."),
    Key("model", Text, "The model's name on the server, or Azure's deployment. Default: OPENAI_MODEL."),
    Key("api_key", Text, "The key, best taken from a variable."),
    HEADERS,
    Key("api", Choice(&["auto", "openai", "azure"]), "Whose addresses and headers to use. Default: auto, by the host."),
    Key("api_version", Text, "Azure's api-version, which selects its deployments address."),
    Key("context_length", Count, "The window in tokens. Default: what the server reports."),
    Key("stream", Flag, "Whether replies are streamed. Default: true."),
    Key("timeout", Duration, "The time for one whole call. Default: 60m."),
    Key("structured_output", Flag, "False puts schemas in the prompt only. Default: true."),
]};

pub static AGENT: Section = Section { name: "agent", shares: Some(&SAMPLING), kinds: &[], keys: &[
    Key("description", Text, "What a Magentic manager is told of this agent."),
    Key("instructions", Prose, "The system message."),
    Key("model", Text, "A name under models. Default: default, or the only one."),
    Key("tools", List(&Text), "Tools, MCP servers, or server.tool."),
    Key("context", List(&Text), "Its context providers, in order."),
    Key("output_schema", Schema, "The schema of its reply."),
    Key("expect", List(&Prose), "Conditions on its answer; a failure gets one correction."),
    Key("a2a", Text, "The address of a remote A2A agent, which takes the place of a model."),
    HEADERS,
    Key("timeout", Duration, "The time for one reply of a remote agent. Default: 10m."),
]};

pub static TOOL: Section = Section {
    name: "tool", shares: None, kinds: &["template", "lookup", "ask", "workflow", "command", "http", "read_file", "write_file"], keys: &[
    Key("description", Text, "What the model is told of this tool."),
    Key("parameters", Schema, "The schema of its arguments, an object."),
    Key("timeout", Duration, "The time for one call. Default: 10m."),
    APPROVAL,
    Key("template", Prose, "Gives this, rendered with args."),
    Key("lookup", Map(&LOOKUP), "Gives a row of a table."),
    Key("ask", Map(&ASK), "Asks the person."),
    Key("workflow", Text, "Runs this workflow file, and gives its answer."),
    Key("command", Map(&COMMAND), "Runs a program with no shell, and gives its stdout."),
    Key("http", Map(&HTTP), "Sends a request, and gives the response."),
    Key("read_file", Map(&READ_FILE), "Gives a file's text."),
    Key("write_file", Map(&WRITE_FILE), "Writes a file."),
]};

pub static LOOKUP: Section = section("lookup", &[
    Key("key", Required(&Prose), "What to look for."),
    Key("rows", Required(&List(&Map(&ROW))), "The table; the first row that matches wins."),
    Key("otherwise", Prose, "The failure's message when no row matches."),
]);

pub static ROW: Section = section("row", &[
    Key("match", Required(&List(&Text)), "Words to find in the key, whatever their case, width and spacing."),
    Key("result", Required(&Prose), "What the tool then gives."),
]);

pub static ASK: Section = section("ask", &[
    Key("question", Required(&Prose), "The question."),
    Key("each", Any, "A list: the question is asked once for each item."),
]);

pub static COMMAND: Section = section("command", &[
    Key("argv", Required(&List(&Prose)), "The program and its arguments. A list is spliced, and a null left out."),
    Key("stdin", Prose, "The program's input."),
    Key("cwd", Prose, "The folder that it runs in."),
    ENV,
    Key("ok_exit_codes", List(&Count), "The exit codes that mean success. Default: 0."),
]);

pub static HTTP: Section = section("http", &[
    Key("method", Text, "Default: GET, or POST with json."),
    Key("url", Required(&Text), "The address. Values in it are percent-encoded, and cannot change the host."),
    Key("query", Named(&Any), "Query parameters."),
    HEADERS,
    Key("json", Any, "The body."),
    Key("result", Prose, "What the tool gives; sees response.status, .json and .text. Default: the body."),
]);

pub static READ_FILE: Section = section("read_file", &[PATH, ROOT]);
pub static WRITE_FILE: Section = section("write_file", &[PATH, Key("content", Required(&Prose), "What to write."), ROOT]);

pub static MCP_SERVER: Section = Section { name: "mcp_server", shares: None, kinds: &["command", "url"], keys: &[
    Key("command", Prose, "The program of a server on stdio."),
    Key("args", List(&Prose), "The program's arguments."),
    ENV,
    Key("url", Text, "The address of a server on streamable HTTP."),
    HEADERS,
    APPROVAL,
    Key("timeout", Duration, "The time for one call. Default: 10m."),
]};

pub static PROVIDER: Section = section("provider", &[
    Key("when", Prose, "A condition; if it fails, the provider does nothing."),
    Key("add", Map(&EDIT), "What to add to each request."),
    Key("replace", Map(&EDIT), "What to overwrite in each request."),
    Key("after", List(&Map(&RULE)), "Rules that change the state."),
]);

pub static EDIT: Section = section("edit", &[
    Key("instructions", Prose, "Text for the system message."),
    Key("messages", Computed(&Map(&MESSAGE)), "Messages, which follow the turn's input."),
    Key("tools", Computed(&Text), "Tools to offer."),
]);

pub static MESSAGE: Section = section("message", &[
    Key("role", Required(&Choice(&["user", "assistant", "system"])), "Who says it."),
    Key("content", Required(&Prose), "What is said."),
]);

pub static RULE: Section = section("rule", &[
    Key("tool", Text, "The tool whose success the rule follows. Without one, it follows a turn."),
    Key("when", Prose, "A condition; if it fails, the rule does nothing."),
    Key("set", Named(&Any), "New values for the state."),
    Key("append", Named(&Any), "Items to add to lists in the state."),
]);

pub static FLOW: Section = Section { name: "flow", shares: None, kinds: &["magentic", "agent", "loop", "steps"], keys: &[
    Key("magentic", Map(&MAGENTIC), "A manager plans, picks speakers and answers."),
    Key("agent", Text, "One turn of this agent."),
    Key("loop", Map(&LOOP), "Turns or steps, again and again."),
    Key("steps", List(&Map(&STEP)), "Steps in order; the last that ran gives the answer."),
]};

pub static STEP: Section = Section {
    name: "step", shares: Some(&FLOW), kinds: &["magentic", "agent", "loop", "steps", "tool", "parallel"], keys: &[
    Key("id", Text, "Later steps see steps.ID.answer."),
    Key("when", Prose, "A condition; if it fails, the step is skipped."),
    Key("task", Prose, "The step's task. Default: the run's."),
    Key("each", Any, "A list: the step runs once for each item."),
    Key("jobs", Count, "How many items or parallel steps run at once. Default: 1 item, or every step."),
    Key("tool", Text, "A tool to call with no model."),
    Key("args", Any, "The tool's arguments."),
    Key("parallel", List(&Map(&STEP)), "Steps to run at once."),
]};

pub static LOOP: Section = Section { name: "loop", shares: None, kinds: &["agent", "steps"], keys: &[
    Key("agent", Text, "The agent that takes turns on one thread."),
    Key("prompt", Prose, "The input of each turn after the first."),
    Key("steps", List(&Map(&STEP)), "The steps to repeat."),
    Key("until", Prose, "The condition that ends the loop, tested after each pass."),
    Key("max_iterations", Count, "The most passes. Default: that under limits."),
]};

pub static MAGENTIC: Section = section("magentic", &[
    Key("manager", Required(&Text), "The agent that plans, picks speakers and answers."),
    Key("participants", Required(&List(&Text)), "The agents that it can pick."),
    Key("plan_review", Flag, "Whether each plan is shown for approval. Default: false."),
    Key("auto_approve", Flag, "Whether a reviewed plan is approved without asking. Default: false."),
    Key("trace_ledger", Flag, "Whether each ledger's request and reply are printed. Default: false."),
    Key("facts", Named(&Map(&FACT)), "Tool results that the answer must rest on."),
    Key("gather", Choice(&["managed", "first"]), "Whether required facts are fetched before planning. Default: managed."),
    Key("finish_when", Prose, "A condition that ends the rounds."),
    Key("prompts", Prompts, "Replacements for built-in prompts, for this team."),
    Key("ledger_schema", Schema, "The progress ledger's schema, which may add fields."),
]);

pub static FACT: Section = section("fact", &[
    Key("tool", Required(&Text), "The tool whose successful result is this fact."),
    Key("required", Flag, "Whether the run falls short without it. Default: true."),
    Key("quote", Text, "A regular expression; each match in the result must be in the answer."),
]);

pub static PROSE_SOURCE: Section = Section { name: "prose_source", shares: None, kinds: &["file", "text"], keys: &[
    Key("file", Text, "A template file, from this file's folder."),
    Key("text", Text, "Literal text, which is not a template."),
]};
