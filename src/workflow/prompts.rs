//! The prompts that runner itself sends. Each is a file in `templates/`, and can be replaced.

use std::collections::BTreeMap;

use super::Template;

macro_rules! prompts {
    ($($variant:ident $name:literal $sees:expr,)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
        pub(crate) enum Prompt {
            $($variant,)*
        }

        pub(super) const BUILT_IN: &[BuiltIn] = &[$(BuiltIn {
            prompt: Prompt::$variant,
            name: $name,
            sees: &$sees,
            text: include_str!(concat!("../../templates/", $name, ".j2")),
        },)*];
    };
}

pub(super) struct BuiltIn {
    pub prompt: Prompt,
    pub name: &'static str,
    /// The names that this prompt adds.
    pub sees: &'static [&'static str],
    pub text: &'static str,
}

prompts! {
    History "history" [],
    TaskLedger "task_ledger" [],
    FactSheet "fact_sheet" [],
    Plan "plan" [],
    UpdateFactSheet "update_fact_sheet" [],
    UpdatePlan "update_plan" ["feedback"],
    ProgressLedger "progress_ledger" ["fields", "first"],
    VerifiedFacts "verified_facts" ["results", "wanted", "failures", "speaker"],
    Briefing "briefing" ["speaker"],
    Relay "relay" ["speaker", "text"],
    FailedTurn "failed_turn" ["speaker", "problem", "text"],
    Instruction "instruction" ["speaker", "instruction"],
    Gather "gather" ["fact", "tool", "description"],
    UseTool "use_tool" ["fact", "tool", "description"],
    ToolArguments "tool_arguments" ["fact", "tool", "description", "tried", "follows"],
    FinalAnswer "final_answer" ["limit", "json", "quotes", "language", "checked"],
    Repair "repair" ["problem", "problems", "json"],
    ReplyFormat "reply_format" ["schema"],
    ToolError "tool_error" ["tool", "kind", "problem", "tools"],
    ToolFailure "tool_failure" ["failure"],
    LedgerFault "ledger_fault" ["fault"],
    ToolList "tool_list" ["tools"],
    ToolDescription "tool_description" ["kind", "description", "tables", "files", "shell", "skills"],
    Memories "memories" ["memories", "has_more"],
    NextCall "next_call" ["still_needed", "may_stop", "request", "leads", "has_given_up"],
    ToolResult "tool_result" ["tool", "args", "result", "failed"],
    Review "review" ["request"],
    AnswerNow "answer_now" ["request", "language", "may_decline"],
    Working "working" ["sentence", "tables", "failure"],
    Field "field" ["field", "label", "choices"],
    YesOrNo "yes_or_no" ["quotation"],
    Relevance "relevance" ["quotation", "question"],
    Link "link" ["links", "request"],
    BackToTools "back_to_tools" ["problems"],
    NotFound "not_found" ["answer", "problems", "results", "language"],
    CitedAnswer "cited_answer" ["answer", "citations"],
    WrapUp "wrap_up" [],
    NextTurn "next_turn" ["answer"],
}

/// The prompts that a turn outside a Magentic team may send.
pub(super) const SENT_TO_ANY_AGENT: &[Prompt] = &[
    Prompt::Repair,
    Prompt::ReplyFormat,
    Prompt::ToolError,
    Prompt::ToolFailure,
    Prompt::ToolList,
    Prompt::ToolDescription,
    Prompt::Memories,
    Prompt::NextCall,
    Prompt::Review,
    Prompt::AnswerNow,
    Prompt::Working,
    Prompt::Field,
    Prompt::YesOrNo,
    Prompt::Relevance,
    Prompt::Link,
    Prompt::BackToTools,
    Prompt::NotFound,
    Prompt::CitedAnswer,
    Prompt::WrapUp,
];

pub(super) fn names() -> Vec<&'static str> {
    BUILT_IN.iter().map(|built_in| built_in.name).collect()
}

impl BuiltIn {
    pub fn file(&self) -> String {
        format!("{}.j2", self.name)
    }
}

#[derive(Clone, Default)]
pub(crate) struct Prompts {
    pub(super) built_in: BTreeMap<Prompt, Template>,
    pub(super) replaced: BTreeMap<Prompt, Template>,
}

impl Prompts {
    pub fn get(&self, prompt: Prompt) -> Option<&Template> {
        self.replaced.get(&prompt).or(self.built_in.get(&prompt))
    }

    /// Whether the author wrote this prompt.
    pub fn is_replaced(&self, prompt: Prompt) -> bool {
        self.replaced.contains_key(&prompt)
    }
}
