//! `search` and `sql` on a large folder and a long table.

use std::fmt::Write;
use std::fs;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;

use crate::measure::{Bench, Cost, Targets};

fn calling(tool: &str) -> Bench {
    let flow = "flow: {steps: [{tool: data, args: {query: '{{ task }}'}}]}";
    Bench::new(&format!("tools: {{data: {tool}}}\n{flow}"), |_| String::new())
}

/// Each file has 10 kB of made-up words, a few of them common and most rare.
pub fn large_folder(targets: &mut Targets) {
    let [(small, _), (large, again)] = [1_000, 10_000].map(|files| {
        let (bench, mut random) = (calling("{search: {root: docs}}"), ChaCha8Rng::seed_from_u64(1));
        fs::create_dir(bench.path("docs")).unwrap();
        for file in 0..files {
            let mut text = String::new();
            while text.len() < 10_000 {
                for _ in 0..80 {
                    write!(text, "w{:x} ", 2f64.powf(random.random_range(0.0..17.0)) as u32)
                        .unwrap();
                }
                text.push_str("\n\n");
            }
            fs::write(bench.path(&format!("docs/{file}.md")), text).unwrap();
        }
        let search = || bench.record(&["w10 w1a0 w2f00"]);
        (search(), Cost::median(3, search))
    });
    targets.at_most("indexing 10,000 files of 10 kB, s", large.seconds, 60.0);
    targets.at_most("    its peak, MiB", large.mib, 300.0);
    targets.at_most("the next run's search, s", again.seconds, 1.0);
    targets.in_proportion("1,000 to 10,000 files", &small, &large, 10.0);
}

pub fn long_table(targets: &mut Targets) {
    let [small, large] = [100_000, 1_000_000].map(|rows| {
        let mut table = "id,date,customer,country,total\n".to_owned();
        for row in 0..rows {
            let (day, customer, country) = (row % 28 + 1, row % 9973, row % 31);
            writeln!(
                table,
                "{row},2026-03-{day:02},Customer {customer},Land {country},{}.50",
                row % 977
            )
            .unwrap();
        }
        let bench = calling("{sql: {files: [sales.csv]}}");
        fs::write(bench.path("sales.csv"), table).unwrap();
        bench.record(&["SELECT country, sum(total) FROM sales GROUP BY country"])
    });
    targets.at_most("a query over 1,000,000 rows, s", large.seconds, 20.0);
    targets.at_most("    its peak, MiB", large.mib, 300.0);
    targets.in_proportion("100,000 to 1,000,000 rows", &small, &large, 10.0);
}
