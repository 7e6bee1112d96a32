//! The shipped assistant, in the folder of a garden club.

use super::*;

pub const SHED: &str = "We agreed to buy a new shed for 640 pounds.";
const FEES: &str = "name,plot,fee\nAda,3,45\nBo,7,45\nCy,12,60\nDi,5,30\n";

pub fn club() -> Test {
    Test::new(include_str!("../../../workflows/assistant.yaml"))
        .file("minutes/2026-10.md", format!("# October\n\n{SHED}\n"))
        .file("members.csv", FEES)
        .file("seeds.txt", "beetroot\ncarrot\nchard\nkale\nleek\n")
        .file("rules.txt", "No bonfires\nAt most two water butts\nDogs on a lead\n")
}

pub fn pick(tool: &str, arguments: Value) -> Response {
    value(json!({"tool": tool, "arguments": arguments}))
}
