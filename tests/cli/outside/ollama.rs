//! The wire, against SmolLM2 135M on a real Ollama. Its words are nonsense, so none is asserted.

use crate::support::*;

fn on_ollama(yaml: &str) -> Test {
    let url = std::env::var("SMOLLM2_BASE_URL")
        .expect("SMOLLM2_BASE_URL names the server that .ci/run starts");
    Test::new(yaml).env("OPENAI_BASE_URL", &url).env("OPENAI_MODEL", "smollm2")
}

#[test]
#[ignore = "needs Ollama"]
fn a_streamed_reply_is_assembled_with_its_usage() {
    let test = on_ollama(
        "task: Say hello.\nagents: {A: {temperature: 0, max_tokens: 400}}\nflow: {agent: A}",
    );
    assert!(!test.run().exit(0).stdout.trim().is_empty());
    let journal = test.read(JOURNAL);
    assert!(
        journal.contains(r#""object":"chat.completion.chunk""#)
            && journal.contains(r#""total_tokens":"#),
        "{journal}"
    );
}

#[test]
#[ignore = "needs Ollama"]
fn a_schema_is_obeyed_and_the_window_is_read() {
    let yaml = "task: Is water wet?\nflow: {steps: [{agent: A}, {agent: A, task: \"{{ 'Is it? ' * 400 }}\"}]}\nagents:\n  A:\n    temperature: 0\n    \
        output_schema: {type: object, properties: {wet: {type: boolean}}, required: [wet], additionalProperties: false}";
    let test = on_ollama(yaml);
    assert!(test.run().exit(0).json()["wet"].is_boolean());
    assert!(test.read(JOURNAL).contains(r#""served":{"window":8192"#), "{}", test.read(JOURNAL));
}
