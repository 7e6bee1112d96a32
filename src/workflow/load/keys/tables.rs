//! The sections of a workflow file, one line a key.

use super::Shape::*;
use super::{Key, Keys, Section, names};
use crate::model::{Api, Role};
use crate::text::csv::{DateOrder, DecimalMark};
use crate::workflow::{FileOperation, Gather, Grounding, ToolCalls};
use crate::workflow::load::fields::{Field, Fields};

pub const APPROVALS: &[(&str, bool)] = &[("never", false), ("ask", true)];
pub const APIS: &[(&str, Option<Api>)] = &[("auto", None), ("openai", Some(Api::OpenAi)), ("azure", Some(Api::Azure))];
pub const FILE_OPERATIONS: &[(&str, FileOperation)] = &[("list", FileOperation::List), ("grep", FileOperation::Grep), ("read", FileOperation::Read), ("edit", FileOperation::Edit), ("write", FileOperation::Write), ("locate", FileOperation::Locate), ("revert", FileOperation::Revert)];
pub const HTML_FORMS: &[(&str, bool)] = &[("source", false), ("text", true)];
pub const GATHERS: &[(&str, Gather)] = &[("managed", Gather::Managed), ("first", Gather::First)];
pub const GROUNDINGS: &[(&str, Grounding)] = &[("off", Grounding::Off), ("warn", Grounding::Warn), ("check", Grounding::Check), ("cite", Grounding::Cite)];
pub const TOOL_CALLS: &[(&str, ToolCalls)] = &[("auto", ToolCalls::Auto), ("native", ToolCalls::Native), ("schema", ToolCalls::Schema)];
pub const DECIMAL_MARKS: &[(&str, DecimalMark)] = &[(".", DecimalMark::Point), (",", DecimalMark::Comma)];
pub const DATE_ORDERS: &[(&str, DateOrder)] = &[("day_first", DateOrder::DayFirst), ("month_first", DateOrder::MonthFirst)];
pub const ROLES: &[(&str, Role)] = &[("user", Role::User), ("assistant", Role::Assistant), ("system", Role::System)];

const APPROVAL: &str = "Whether a person must allow each call. Default: never.";
const ENV: &str = "Further environment variables; the only way that a secret reaches the program.";
const HEADERS: &str = "HTTP headers, which may hold secrets.";
const ROOT: &str = "The folder that no path may leave. Default: the current one.";
const PATH: &str = "The file, from the root.";

section! { WorkflowKeys "workflow" {
    version: Count, "The version of this file's format: 1.";
    name: Text, "The workflow's name. Default: the file's.";
    description: Text, "What the workflow is for; shown to a model that has it as a tool.";
    task: Prose, "What to work on, unless the command line gives a task.";
    attach: List(&Prose), "Picture files that go with the task.";
    inputs: Named(&Schema), "Values given with --input. Each is required unless it has a default.";
    models: Named(&Map(ModelKeys::section)), "Model servers by name.";
    agents: Named(&Map(AgentKeys::section)), "Agents by name.";
    tools: Named(&Map(ToolKeys::section)), "Tools by name.";
    mcp_servers: Named(&Map(McpServerKeys::section)), "MCP servers by name.";
    state: Named(&Schema), "Values that providers keep, each starting at its default.";
    context: Named(&Map(ProviderKeys::section)), "Context providers by name.";
    flow: Required(&Map(FlowKeys::section)), "How the agents work.";
    answer: Any, "What the run prints: a template, or a map or a list of them, which gives JSON. Default: the flow's answer.";
    fail_when: Prose, "A condition on the finished run that makes the exit code 7.";
    prompts: Prompts, "Replacements for built-in prompts.";
    secrets: Map(SecretsKeys::section), "Exceptions to which variables count as secrets.";
    limits: Map(LimitsKeys::section), "Where the run stops and answers with what it has.";
}}

section! { SecretsKeys "secrets" {
    include: List(&Text), "Variables that are secrets although their names do not say so.";
    exclude: List(&Text), "Variables that are not secrets although their names say so.";
}}

section! { LimitsKeys "limits" {
    max_rounds: Count, "Magentic rounds, across resets. Default: 20.";
    max_stalls: Count, "Stalls before a replan. Default: 3.";
    max_resets: Count, "Replans. Default: 2.";
    max_tool_rounds: Count, "Rounds of tool calls in one turn. Default: 8.";
    max_iterations: Count, "Passes of a loop. Default: 20.";
    max_model_calls: Count, "Model calls for the run, or for one item under each. Default: 1000.";
    max_tool_output: Text, "The size of one tool result. Default: 256 KiB.";
    max_total_tokens: Count, "Tokens read and written.";
    timeout: Duration, "The time of all calls together.";
}}

section! { SamplingKeys "sampling" {
    max_tokens: Count, "The cap on one reply, reasoning included. Default: 2000.";
    temperature: Number, "The sampling temperature.";
    seed: Count, "The sampling seed.";
    reasoning_effort: Text, "How long a reasoning model thinks, such as low.";
    extra_body: Named(&Any), "Further fields for each request.";
}}

section! { ModelKeys "model", shares sampling: SamplingKeys {
    base_url: Text, "The server's address. Default: OPENAI_BASE_URL, or LM Studio's.";
    model: Text, "The model's name on the server, or Azure's deployment. Default: OPENAI_MODEL.";
    api_key: Text, "The key, best taken from a variable.";
    headers: Named(&Any), HEADERS;
    api: Choice(|| names(APIS)), "Whose addresses and headers to use. Default: auto, by the host.";
    api_version: Text, "Azure's api-version, which selects its deployments address.";
    context_length: Count, "The window in tokens. Default: what the server reports.";
    stream: Flag, "Whether replies are streamed. Default: true.";
    timeout: Duration, "The time for one whole call. Default: 60m.";
    structured_output: Flag, "False puts schemas in the prompt only. Default: true.";
    tool_calls: Choice(|| names(TOOL_CALLS)), "Whether calls are asked for natively, or as JSON under a schema. Default: auto, native until that fails.";
    vision: Flag, "True also shows it the pictures that tools give. False refuses a task that has a picture.";
}}

section! { AgentKeys "agent", shares sampling: SamplingKeys {
    description: Text, "What a Magentic manager is told of this agent.";
    instructions: Prose, "The system message.";
    model: List(&Text), "A name under models, or several: each takes over when the one before it fails. Default: default, or the only one.";
    tools: List(&Text), "Tools, agents, MCP servers, or server.tool.";
    skills: List(&Text), "Folders of Agent Skills, from this file's folder.";
    context: List(&Text), "Its context providers, in order.";
    output_schema: Schema, "The schema of its reply.";
    expect: List(&Prose), "Conditions on its answer; a failure gets one correction.";
    facts: Named(&Map(FactKeys::section)), "Tool results without which its turn does not end.";
    grounding: Choice(|| names(GROUNDINGS)), "What becomes of an answer's values that no source gave. Default: check, or off if there is nothing to check against.";
    a2a: Text, "The address of a remote A2A agent, which takes the place of a model.";
    headers: Named(&Any), HEADERS;
    timeout: Duration, "The time for one reply of a remote agent. Default: 10m.";
}}

section! { ToolKeys "tool", one of ToolKindKey {
    description: Text, "What the model is told of this tool.";
    parameters: Schema, "The schema of its arguments, an object.";
    given: List(&Text), "Arguments that must occur in the task, the inputs or a tool's result. Default: ids, URLs and e-mail addresses, in a checked turn.";
    read_only: Flag, "Whether a call changes nothing, so that runner may make or repeat it unasked. Default: by the tool's kind.";
    timeout: Duration, "The time for one call. Default: 10m, but 1m for shell and 30s for fetch.";
    approval: Choice(|| names(APPROVALS)), "Whether a person must allow each call. Default: never, but ask for a shell that can write or reach the network.";
    template: Prose, "Gives this, rendered with args." => Template;
    lookup: Map(LookupKeys::section), "Gives a row of a table." => Lookup;
    ask: Map(AskKeys::section), "Asks the person." => Ask;
    workflow: Text, "Runs this workflow file, and gives its answer." => Workflow;
    command: Map(CommandKeys::section), "Runs a program with no shell, and gives its stdout." => Command;
    http: Map(HttpKeys::section), "Sends a request, and gives the response." => Http;
    read_file: Map(ReadFileKeys::section), "Gives a file's text." => ReadFile;
    write_file: Map(WriteFileKeys::section), "Writes a file." => WriteFile;
    search: Map(SearchKeys::section), "Gives the passages of a folder that best match a query." => Search;
    sql: Map(SqlKeys::section), "Runs a query that only reads, over SQLite, CSV and workbook files." => Sql;
    files: Map(FilesKeys::section), "A set of tools that list, search, read and change a folder's files." => Files;
    shell: Map(ShellKeys::section), "Runs a script in the system's sandbox, and gives its output and exit code." => Shell;
    fetch: Map(FetchKeys::section), "Gives a page or a document from the web, as Markdown." => Fetch;
    memory: Map(MemoryKeys::section), "A set of tools that remember, recall and forget, from one run to the next." => Memory;
}}

section! { ShellKeys "shell" {
    root: Prose, "The folder that a script sees, and runs in. Default: the current one.";
    write: Flag, "Whether a script may change the root. undo does not cover that. Default: false.";
    network: Flag, "Whether a script may reach the network. Default: false.";
    sandbox: Flag, "False runs each script with all of your rights, and always asks first. Default: true.";
}}

section! { FetchKeys "fetch" {
    hosts: List(&Prose), "The only hosts that it reaches, such as docs.rs, *.python.org or localhost:8000. Default: *, which is any public one.";
}}

section! { MemoryKeys "memory" {
    file: Prose, "The Markdown file. Default: one under .runner/memory.";
}}

section! { LookupKeys "lookup" {
    key: Required(&Prose), "What to look for.";
    rows: Required(&List(&Map(RowKeys::section))), "The table; the first row that matches wins.";
    otherwise: Prose, "The failure's message when no row matches.";
}}

section! { RowKeys "row" {
    r#match: Required(&List(&Text)), "Whole words to find in the key, whatever their case, width and spacing.";
    result: Required(&Prose), "What the tool then gives.";
}}

section! { AskKeys "ask" {
    question: Required(&Prose), "The question.";
    each: Any, "A list: the question is asked once for each item.";
}}

section! { CommandKeys "command" {
    argv: Required(&List(&Prose)), "The program and its arguments. A list is spliced, and a null left out.";
    stdin: Prose, "The program's input.";
    cwd: Prose, "The folder that it runs in.";
    env: Named(&Any), ENV;
    encoding: Text, "Of its input and output, such as shift_jis or cp850. Default: UTF-8.";
    ok_exit_codes: List(&Count), "The exit codes that mean success. Default: 0.";
    result: Prose, "What the tool gives; sees exit_code, stdout and stderr. Default: stdout.";
}}

section! { HttpKeys "http" {
    method: Text, "Default: GET, or POST with json.";
    url: Required(&Text), "The address. Values in it are percent-encoded, and cannot change the host.";
    query: Named(&Any), "Query parameters.";
    headers: Named(&Any), HEADERS;
    json: Any, "The body.";
    result: Prose, "What the tool gives; sees response.status, .json and .text. Default: the body.";
}}

section! { ReadFileKeys "read_file" {
    path: Required(&Prose), PATH;
    root: Prose, ROOT;
    html: Choice(|| names(HTML_FORMS)), "Whether an HTML file keeps its markup. Default: source.";
}}

section! { SearchKeys "search" {
    root: Prose, "The folder to search. Default: the current one.";
    top: Count, "How many passages to give. Default: 3.";
    embedding_model: Text, "A model that ranks passages by meaning too: one under `models`, or one on the default server.";
}}

section! { SqlKeys "sql" {
    files: Required(&List(&Prose)), "The SQLite, CSV and workbook files.";
    sep: Text, "The character between a CSV file's cells. Default: the one that fits.";
    skip: Count, "The number of lines or rows above a header.";
    header_rows: Count, "The number of rows that a header takes. Default: what the rows show.";
    decimal: Choice(|| names(DECIMAL_MARKS)), "The decimal mark, for numbers such as 1.200 that do not show it.";
    dates: Choice(|| names(DATE_ORDERS)), "Which comes first, in dates such as 3/4/2024 that do not show it.";
    hidden: Flag, "Whether a workbook's hidden rows and sheets are read. Default: false.";
}}

section! { FilesKeys "files" {
    root: Prose, ROOT;
    allow: List(&Choice(|| names(FILE_OPERATIONS))), "The tools of the set. Default: list, grep and read.";
    protect: List(&Prose), "Patterns as in a .gitignore, of files that can be read and not changed.";
}}

section! { WriteFileKeys "write_file" {
    path: Required(&Prose), PATH;
    content: Required(&Prose), "What to write.";
    root: Prose, ROOT;
}}

section! { McpServerKeys "mcp_server", one of McpServerKindKey {
    command: Prose, "The program of a server on stdio." => Command;
    args: List(&Prose), "The program's arguments.";
    env: Named(&Any), ENV;
    url: Text, "The address of a server on streamable HTTP." => Url;
    headers: Named(&Any), HEADERS;
    approval: Choice(|| names(APPROVALS)), APPROVAL;
    tools: Named(&Map(McpToolKeys::section)), "Settings for single tools, by the server's names for them.";
    timeout: Duration, "The time for one call. Default: 10m.";
    start_timeout: Duration, "The time to start, and to list its tools. Default: 2m, or timeout if that is set and longer.";
}}

section! { McpToolKeys "mcp_tool" {
    approval: Required(&Choice(|| names(APPROVALS))), "Whether a person must allow each call, whatever the server's approval.";
}}

section! { ProviderKeys "provider" {
    when: Prose, "A condition; if it fails, the provider does nothing.";
    add: Map(AddKeys::section), "What to add to each request.";
    replace: Map(EditKeys::section), "What to overwrite in each request.";
    after: List(&Map(RuleKeys::section)), "Rules that change the state.";
}}

section! { EditKeys "edit" {
    instructions: Prose, "Text for the system message.";
    messages: Computed(&Map(MessageKeys::section)), "Messages, which follow the turn's input.";
    tools: Computed(&Text), "Tools to offer.";
}}

section! { AddKeys "add", shares edit: EditKeys {
    facts: Named(&Map(FactKeys::section)), "Tool results without which a turn does not end.";
}}

section! { MessageKeys "message" {
    role: Required(&Choice(|| names(ROLES))), "Who says it.";
    content: Required(&Prose), "What is said.";
}}

section! { RuleKeys "rule" {
    tool: Text, "The tool whose success the rule follows. Without one, it follows a turn.";
    when: Prose, "A condition; if it fails, the rule does nothing.";
    set: Named(&Any), "New values for the state.";
    append: Named(&Any), "Items to add to lists in the state.";
}}

section! { FlowKeys "flow", one of FlowKindKey {
    magentic: Map(MagenticKeys::section), "A manager plans, picks speakers and answers." => Magentic;
    agent: Text, "One turn of this agent. In a step, an expression may give its name." => Agent;
    r#loop: Map(LoopKeys::section), "Turns or steps, again and again." => Loop;
    steps: List(&Map(StepKeys::section)), "Steps in order; the last that ran gives the answer." => Steps;
}}

section! { StepKeys "step", shares flow: FlowKeys, one of StepKindKey {
    id: Text, "Later steps see steps.ID.answer.";
    when: Prose, "A condition; if it fails, the step is skipped.";
    task: Prose, "The step's task. Default: the run's.";
    attach: List(&Prose), "Picture files that go with the step's task. Default: the run's.";
    each: Any, "A list: the step runs once for each item.";
    jobs: Count, "How many items or parallel steps run at once. Default: 1 item, or every step.";
    max_failures_in_a_row: Count, "So many neighbouring items that fail are an outage, which stops the run. Default: 10.";
    tool: Text, "A tool to call with no model." => Tool;
    args: Any, "The tool's arguments.";
    may_fail: Flag, "Whether the run goes on if the tool fails, with steps.ID.error. Default: false.";
    set: Named(&Any), "New values for the state." => Set;
    stop: Prose, "Ends the run, with this as its answer." => Stop;
    parallel: List(&Map(StepKeys::section)), "Steps to run at once." => Parallel;
}}

section! { LoopKeys "loop", one of LoopKindKey {
    agent: Text, "The agent that takes turns on one thread." => Agent;
    prompt: Prose, "The input of each turn after the first.";
    steps: List(&Map(StepKeys::section)), "The steps to repeat." => Steps;
    until: Prose, "The condition that ends the loop, tested after each pass.";
    max_iterations: Count, "The most passes. Default: that under limits.";
}}

section! { MagenticKeys "magentic" {
    manager: Required(&Text), "The agent that plans, picks speakers and answers.";
    participants: Required(&List(&Text)), "The agents that it can pick.";
    plan_review: Flag, "Whether each plan is shown for approval. Default: false.";
    auto_approve: Flag, "Whether a reviewed plan is approved without asking. Default: false.";
    trace_ledger: Flag, "Whether each ledger's request and reply are printed. Default: false.";
    facts: Named(&Map(FactKeys::section)), "Tool results that the answer must rest on.";
    gather: Choice(|| names(GATHERS)), "Whether required facts are fetched before planning. Default: first, if each participant fetches one, none of their tools acts, and no person reviews the plan.";
    finish_when: Prose, "A condition that ends the rounds.";
    prompts: Prompts, "Replacements for built-in prompts, for this team.";
    ledger_schema: Schema, "The progress ledger's schema, which may add fields.";
}}

section! { FactKeys "fact" {
    tool: Required(&Text), "The tool whose successful result is this fact.";
    required: Flag, "Whether the run falls short without it. Default: true.";
    quote: Text, "A regular expression; each match in the result must be in the answer.";
    when: Prose, "A condition on args and result; a result that fails it is a failed call. Default: it is not blank.";
}}

section! { ProseSourceKeys "prose_source", one of ProseSourceKindKey {
    file: Text, "A template file, from this file's folder." => File;
    text: Text, "Literal text, which is not a template." => Text;
}}

section! { SchemaFileKeys "schema_file" {
    file: Required(&Text), "A JSON or YAML file that holds the schema, from this file's folder.";
}}

section! { CaseKeys "case" {
    name: Text, "What reports call the case. Default: its number.";
    task: Text, "The run's task.";
    inputs: Named(&Any), "The run's inputs.";
    replies: List(&Text), "The person's replies, in order.";
    expect: List(&Prose), "Conditions on the finished run. Default: it exits 0.";
}}
