//! Finding where other people's text reaches a tool. Where it would be run, that is a mistake.
//! Elsewhere it is noted on the tool, and each call is held to it.

use std::collections::BTreeMap;

use super::authorship::{Authorship, CalledBy, Hand, worst};
use super::loader::Loader;
use crate::text::command_line::{is_code_after, is_program_after, runs_stdin};
use crate::workflow::{
    ActionTemplate, BuiltInTool, CommandTemplate, Exposure, Template, Tool, ToolKind, Workflow,
};

const CALLERS: [CalledBy; 2] = [CalledBy::Agent, CalledBy::Step];

/// `given` is what the caller of an included workflow gives it.
pub(super) fn mark(loader: &Loader<'_>, workflow: &mut Workflow, given: &BTreeMap<String, Hand>) {
    let hands = Authorship::new(workflow, given);
    let review = |(key, tool): (&String, &Tool)| {
        let by_anyone =
            |path: &str| worst(CALLERS.iter().map(|by| hands.in_tool(key, tool, *by, path)));
        refuse_code(loader, tool, by_anyone);
        let parameters = tool.spec.parameters["properties"].as_object().into_iter().flatten();
        let passed_on =
            parameters.map(|(name, _)| (name.clone(), by_anyone(&format!("args.{name}"))));
        let exposures = CALLERS.map(|by| exposure(tool, |path| hands.in_tool(key, tool, by, path)));
        (exposures, passed_on.collect())
    };
    let reviews: Vec<_> = workflow.tools.iter().map(review).collect();
    for (tool, ([to_agents, to_steps], passed_on)) in workflow.tools.values_mut().zip(reviews) {
        (tool.exposure_to_agents, tool.exposure_to_steps) = (to_agents, to_steps);
        if let ToolKind::Workflow(included) = &mut tool.kind {
            mark(loader, included, &passed_on);
        }
    }
}

fn exposure(tool: &Tool, hand_in: impl Fn(&str) -> Hand) -> Exposure {
    let hand = |template: &Template| worst(template.paths().map(&hand_in));
    let of_path = |hand| Exposure { path: hand == Hand::Model, ..Exposure::default() };
    let ToolKind::Action(action) = &tool.kind else { return Exposure::default() };
    match &**action {
        ActionTemplate::Command(CommandTemplate { argv, .. }) => {
            let words = (0..argv.len()).filter(|at| hand(&argv[*at]) > Hand::Author);
            Exposure { words: words.collect(), ..Exposure::default() }
        }
        ActionTemplate::WriteFile { path, .. } => of_path(hand(path)),
        ActionTemplate::BuiltIn(BuiltInTool::Files { .. }) => of_path(hand_in("args.path")),
        ActionTemplate::BuiltIn(BuiltInTool::Sql { .. }) => {
            Exposure { query: hand_in("args.query") == Hand::Model, ..Exposure::default() }
        }
        _ => Exposure::default(),
    }
}

fn refuse_code(loader: &Loader<'_>, tool: &Tool, hand_in: impl Fn(&str) -> Hand) {
    let ToolKind::Action(action) = &tool.kind else { return };
    let ActionTemplate::Command(command) = &**action else { return };
    let refuse = |template: &Template, becomes: &str, help: &str| {
        let Some(path) = template.paths().find(|path| hand_in(path) > Hand::Author) else { return };
        let whose = if hand_in(path) == Hand::Model { "a model's text" } else { "the text" };
        let message = format!("{whose} in `{path}` would be {becomes}");
        loader.report_shown(template.mistake_at(path, &message, help));
    };
    let refuse_script = |template| {
        let help = r#"pass it through `env`, or after the script, as in [sh, -c, 'wc -- "$1"', sh, "{{ … }}"]"#;
        refuse(template, "run as code by a shell or an interpreter", help)
    };
    let words: Vec<_> = command.argv.iter().map(Template::source).collect();
    for (at, template) in command.argv.iter().enumerate() {
        let before = &words[..at];
        if is_code_after(before, &words[at]) {
            refuse_script(template);
        } else if is_program_after(before) && template.starts_with_value() && !tool.needs_approval {
            let help = "write the program, give the parameter an `enum`, or set `approval: ask`";
            refuse(template, "the program that is run", help);
        }
    }
    command.stdin.iter().filter(|_| runs_stdin(&words)).for_each(refuse_script);
}
