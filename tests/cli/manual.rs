//! The manual, the shipped workflows and the editor's schema agree with the program.

use std::fs;

use crate::support::*;

fn files(folder: &str, extension: &str) -> Vec<(String, String)> {
    let paths = fs::read_dir(project().join(folder)).unwrap().map(|entry| entry.unwrap().path());
    let paths = paths.filter(|path| path.extension().is_some_and(|found| found == extension));
    paths.map(|path| (path.display().to_string(), fs::read_to_string(path).unwrap())).collect()
}

fn pages() -> Vec<(String, String)> {
    [files("docs", "md"), files("", "md")].concat()
}

fn schema() -> Value {
    include_str!("../../schemas/workflow.schema.json").parse().unwrap()
}

fn parsed(yaml: &str) -> Value {
    let mut value: serde_yaml::Value = serde_yaml::from_str(yaml).unwrap();
    value.apply_merge().unwrap();
    json!(value)
}

#[test]
fn every_workflow_and_sample_passes_check_and_the_schema() {
    let validator = jsonschema::validator_for(&schema()).unwrap();
    let mut samples = files("workflows", "yaml");
    let shipped = samples.len();
    for (name, page) in pages() {
        let blocks = page.split("```yaml\n").skip(1).map(|rest| rest.split("```").next().unwrap());
        samples.extend(
            blocks
                .filter(|yaml| parsed(yaml).get("flow").is_some())
                .map(|yaml| (name.clone(), yaml.to_owned())),
        );
    }
    assert!(samples.len() > shipped + 5);
    let test = Test::workflow("");
    for (name, yaml) in samples {
        println!("{name}");
        test.write("workflows/sample.yaml", &yaml);
        test.runner(&["check", "workflows/sample.yaml"]).exit(0).never_shows("warning");
        validator.validate(&parsed(&yaml)).unwrap();
    }
    for wrong in [
        "flow: {agent: A, loop: {agent: A}}",
        "flow: {agent: A}\nlimits: {max_rounds: many}",
        "flow: {steps: [{agnet: A}]}",
    ] {
        assert!(!validator.is_valid(&parsed(wrong)), "{wrong}");
    }
}

#[test]
fn each_built_in_prompt_passes_check_as_a_replacement() {
    let test = Test::workflow("tokyo.yaml");
    for (path, _) in files("templates", "j2") {
        let name = std::path::Path::new(&path).file_stem().unwrap().display();
        let setting = format!("flow.magentic.prompts.{name}={{file: ../templates/{name}.j2}}");
        test.runner(&["check", &test.workflow, "--set", &setting]).exit(0);
    }
}

#[test]
fn every_key_prompt_and_flag_is_in_the_manual() {
    let (manual, schema, test) =
        (pages().into_iter().map(|(_, page)| page).collect::<String>(), schema(), Test::new(""));
    let sections = schema["definitions"].as_object().unwrap().values().chain([&schema]);
    let keys = sections
        .filter_map(|section| section["properties"].as_object())
        .flat_map(|keys| keys.keys());
    let prompts =
        schema["properties"]["prompts"]["anyOf"][0]["propertyNames"]["enum"].as_array().unwrap();
    for name in keys.map(String::as_str).chain(prompts.iter().filter_map(Value::as_str)) {
        assert!(
            manual.contains(&format!("`{name}`")) || manual.contains(&format!("{{{name}: ")),
            "{name}"
        );
    }
    for command in [
        "run", "chat", "resume", "rerun", "runs", "test", "eval", "report", "check", "doctor",
        "init", "serve", "ui",
    ] {
        let help = test.runner(&[command, "--help"]).exit(0).stdout;
        for flag in help
            .split_whitespace()
            .filter(|word| word.starts_with("--"))
            .map(|flag| flag.trim_end_matches(':'))
        {
            assert!(manual.contains(flag), "{command} {flag}");
        }
    }
}

#[test]
fn every_link_within_the_project_leads_somewhere() {
    for (name, page) in pages() {
        for target in page
            .split("](")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
            .filter(|target| !target.starts_with("http"))
        {
            let (file, heading) = target.split_once('#').unwrap_or((target, ""));
            let path = if file.is_empty() {
                name.clone().into()
            } else {
                std::path::Path::new(&name).with_file_name(file)
            };
            assert!(path.exists(), "{name}: {target}");
            let slug = |line: &str| {
                line.trim_start_matches(['#', ' '])
                    .to_lowercase()
                    .replace(['`', ':'], "")
                    .replace(' ', "-")
            };
            assert!(
                heading.is_empty()
                    || fs::read_to_string(path).unwrap().lines().any(|line| slug(line) == heading),
                "{name}: {target}"
            );
        }
    }
}
