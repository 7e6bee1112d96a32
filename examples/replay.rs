// Replays a recorded run. With `.live()` in place of `.replay(…)`, it calls a model.

fn main() -> Result<(), runner::Error> {
    let outcome =
        runner::Run::new("workflows/starter.yaml").replay("workflows/recordings/starter.jsonl")?;
    assert_eq!(outcome.exit_code(), 0, "{:?}", outcome.warnings());
    println!("{}", outcome.answer().as_str().unwrap_or_default());
    Ok(())
}
