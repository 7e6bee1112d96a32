//! Having the model show its working for a claim, as a query that runner then runs.

use serde_json::{Value, json};

use super::ask::take_reply;
use super::question::{Question, closed_object, so_far};
use crate::flow::Halt;
use crate::flow::checks::Verdict;
use crate::flow::checks::claims::tables::{self, Table};
use crate::flow::checks::claims::working::{Blank, Working, counts_its_own_rows, ranks};
use crate::flow::run::{Effects, Run};
use crate::flow::turn::state::Turn;
use crate::host::{InlineTable, Job, LocalAction, Purpose, Stop, ToolOutput};
use crate::model::Reply;
use crate::template::TemplateContext;
use crate::text::cut_middle;
use crate::text::json::text_of;
use crate::text::questions::{asks_for_a_count, extreme_asked_for};
use crate::workflow::Prompt;

/// The second try is told why the first query failed.
const TRIES: usize = 2;
const MOST_COLUMNS: usize = 40;
const LONGEST_ROW: usize = 4096;
const ONE_ROW: &str = "it must give exactly one row";
const SAMPLES: usize = 3;

pub(super) async fn ask<'a>(
    run: &mut Run<'a>,
    turn: &mut Turn<'a, '_>,
    blank: Blank,
    verdict: &Verdict,
) -> Result<(), Halt> {
    let tables = tables::for_task(&run.sources, turn.request_text());
    let mut working = Working {
        claim: blank.claim.clone(),
        corrected_from: None,
        query: String::new(),
        cells: Vec::new(),
    };
    let mut failure = None;
    for _ in 0..TRIES {
        let names = TemplateContext::of("sentence", &blank.sentence)
            .with("tables", tables.iter().map(outline).collect::<Vec<_>>())
            .with("failure", failure.take());
        let question = Question {
            purpose: Purpose::Working,
            entries: so_far(run, turn).await?,
            prompt: Prompt::Working,
            names,
            schema: closed_object(json!({"query": {"type": ["string", "null"]}})),
        };
        let query = question.ask(run, turn, |reply| reply.get("query").map(text_of)).await?;
        let query = query.unwrap_or_default().trim().trim_end_matches(';').to_owned();
        working.query = tables.iter().fold(query, |query, table| table.named_in(query));
        if working.query.len() < "SELECT 1".len() {
            break;
        }
        if counts_its_own_rows(&working.query) {
            // Shown its query, it would write the same again.
            let names = Vec::from_iter(tables.iter().map(|table| &*table.list.name)).join(" or ");
            failure = Some(
                json!({"query": "one with values typed in", "why": format!("it must select FROM {names}")}),
            );
            continue;
        }
        // Asked how many, a small model often lists them.
        let mut rows = rows_of(&mut run.effects, &tables, &working.query).await?;
        if rows.as_deref().is_ok_and(lists_things) && asks_for_a_count(turn.request_text()) {
            working.query = format!("SELECT count(*) FROM ({})", working.query);
            rows = rows_of(&mut run.effects, &tables, &working.query).await?;
        }
        // Asked for the most, it leaves out `LIMIT 1`.
        let is_for_an_end =
            blank.claim.is_empty() && extreme_asked_for(turn.request_text()).is_some();
        if let (Ok(rows), true) = (&mut rows, is_for_an_end && ranks(&working.query)) {
            rows.truncate(1);
        }
        match rows.and_then(|rows| <[_; 1]>::try_from(rows).map_err(|_| ONE_ROW.into())) {
            Ok([cells]) => {
                working.cells = cells;
                break;
            }
            Err(why) => failure = Some(json!({"query": working.query, "why": why})),
        }
    }

    let claim = verdict.claims.iter().find(|claim| claim.mention.range == blank.range);
    let corrected = claim.and_then(|claim| working.correction(&claim.mention, &run.sources));
    // Under a schema, a claim's range is in its fields, and not in the reply.
    let words = verdict.answer.as_str().filter(|_| turn.agent.output_schema.is_none());
    if let (Some(corrected), Some(text)) = (corrected, words) {
        let why = format!("its own working gives that: {}", working.query);
        run.effects.overrule(format!("{} is corrected to {corrected}", blank.claim), why);
        let mut text = text.to_owned();
        text.replace_range(blank.range, &corrected);
        working.corrected_from = Some(std::mem::replace(&mut working.claim, corrected));
        let former = turn.reply().cloned().unwrap_or_default();
        take_reply(run, turn, Reply { text, ..former }, true).await?;
    }
    turn.follow_ups.workings.push(working);
    Ok(())
}

/// What the model is shown of a table: each column, with a few of its values.
fn outline(Table { list, .. }: &Table) -> Value {
    let column = |name: &str| {
        let cells = list.rows.iter().filter_map(|row| row.get(name));
        let samples: indexmap::IndexSet<_> =
            cells.take(100).map(|cell| cut_middle(&text_of(cell), 40)).collect();
        json!({"name": name, "values": Vec::from_iter(samples.into_iter().take(SAMPLES))})
    };
    let columns: Vec<_> = list.columns().into_iter().take(MOST_COLUMNS).map(column).collect();
    json!({"name": list.name, "columns": columns})
}

/// A column of amounts is to be added up, and not counted.
fn lists_things(rows: &[Vec<Value>]) -> bool {
    rows.len() > 1 && rows.iter().flatten().any(Value::is_string)
}

/// The cells of each row that `query` gives, or else what is wrong with it.
async fn rows_of(
    effects: &mut Effects<'_>,
    tables: &[Table],
    query: &str,
) -> Result<Result<Vec<Vec<Value>>, String>, Stop> {
    let inline = |Table { list, .. }: &Table| {
        let header: Vec<_> = list.columns().into_iter().map(str::to_owned).collect();
        let rows = list.rows.iter().map(|row| {
            header.iter().map(|name| row.get(name).map(text_of).unwrap_or_default()).collect()
        });
        InlineTable {
            name: list.name.clone(),
            rows: std::iter::once(header.clone()).chain(rows).collect(),
        }
    };
    let tables = tables.iter().map(inline).collect();
    let action = LocalAction::QueryResults { tables, query: query.to_owned() };
    let job = Job::aside("runner.working".into(), action, LONGEST_ROW);
    let output: ToolOutput = match effects.run_job(job).await? {
        Ok(output) => output,
        Err(error) => return Ok(Err(error.message)),
    };
    let rows =
        output.data.iter().filter_map(Value::as_array).flatten().filter_map(Value::as_object);
    let rows = rows.map(|row| row.values().cloned().collect()).collect();
    Ok(output.doubt.map_or(Ok(rows), Err))
}
