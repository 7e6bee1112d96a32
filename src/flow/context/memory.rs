//! What an agent is shown of its memories at the start of a turn.

use crate::flow::run::{Run, Scope};
use crate::flow::tools::memory_file;
use crate::host::{Job, LocalAction, Stop, ToolOutput};
use crate::template::TemplateContext;
use crate::text::cut_middle;
use crate::text::json::leaves;
use crate::text::terms::stems;
use crate::text::words::RECALLING;
use crate::workflow::{Agent, BuiltInTool, MemoryOperation, Prompt};

/// So much of the question decides which memories are shown, if not all fit.
const LONGEST_QUERY: usize = 2000;

#[derive(Clone, Default)]
pub(in crate::flow) struct Memories {
    /// As the agent is shown them. Empty if it has none.
    pub shown: String,
    /// Some did not fit.
    pub has_more: bool,
    /// The question has a word of one of them, or asks what is known.
    pub are_asked_about: bool,
}

/// They were checked when they were written, so they are sources.
pub(in crate::flow) async fn memories<'a>(
    run: &mut Run<'a>,
    scope: &Scope<'a>,
    agent: &Agent,
    question: &str,
) -> Result<Memories, Stop> {
    let (mut memories, mut has_more) = (Vec::new(), false);
    for (key, tool) in agent.tools.iter().flat_map(|key| scope.workflow.tools_at(key)) {
        let Some(BuiltInTool::Memory { name, file, operation: MemoryOperation::Recall }) =
            tool.kind.built_in()
        else {
            continue;
        };
        let action = LocalAction::Recall {
            file: memory_file(&mut run.renderer(scope), name, file.as_ref()).await?,
            query: cut_middle(question, LONGEST_QUERY),
        };
        let job =
            Job::aside(format!("{name}.shown"), action, scope.workflow.limits.max_tool_output);
        let job = Job { stops_run: true, ..job };
        let output: ToolOutput = run
            .effects
            .run_job(job)
            .await?
            .map_err(|error| Stop::tool_failed(key, &error.message))?;
        let data = output.data.unwrap_or_default();
        let own = leaves(&data["memories"]);
        run.sources.add_memories(key.clone(), own.join("\n"));
        memories.extend(own);
        has_more |= data["not_shown"] != 0;
    }
    if memories.is_empty() {
        return Ok(Memories::default());
    }
    let are_asked_about = !stems(&cut_middle(question, LONGEST_QUERY))
        .is_disjoint(&stems(&format!("{} {RECALLING}", memories.join("\n"))));
    let names = TemplateContext::of("memories", memories).with("has_more", has_more);
    Ok(Memories {
        shown: run.renderer(scope).prompt(Prompt::Memories, &names).await?,
        has_more,
        are_asked_about,
    })
}
