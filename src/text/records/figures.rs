//! A table that someone typed as notes, with a line for each thing: "Alder: 3 days, £900".

use std::sync::LazyLock;

use regex::Regex;

use super::{List, Record};
use crate::text::passages::paragraphs;
use crate::text::values::{Form, mentions};

static LABELLED_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(
        r"\A\s*(?:[-*•] |\d+[.)] )?(?<label>\p{L}[^:\t]{0,60}?)(?::| [-–—] |\t|  )\s*(?<rest>.+)",
    )
    .expect("the pattern is valid")
});
/// With only a space after it, a label is a name of a few words.
static NAMED_LINE: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"\A\s*(?:[-*•] |\d+[.)] )?(?<label>\p{Lu}[^\s\d]*(?: [^\s\d]+){0,3}?) (?<rest>\p{Sc}?\d.*)")
        .expect("the pattern is valid")
});

/// A list for each paragraph in which two such lines have a figure of the same kind.
pub(crate) fn lists_of_figures(text: &str) -> impl Iterator<Item = List> {
    paragraphs(text).into_iter().filter_map(|paragraph| {
        let mut rows: Vec<_> = text[paragraph].lines().filter_map(record).collect();
        let whole = List::new("", rows.clone());
        let is_shared =
            |column: &str| whole.rows.iter().filter(|row| row.contains_key(column)).count() > 1;
        rows.iter_mut().for_each(|row| row.retain(|column, _| is_shared(column)));
        rows.retain(|row| row.values().any(|cell| cell.is_number()));
        (rows.len() > 1).then(|| List::new("", rows))
    })
}

/// A figure's column is named by its unit or, failing that, by the word after it.
fn record(line: &str) -> Option<Record> {
    let parts = LABELLED_LINE.captures(line).or_else(|| NAMED_LINE.captures(line))?;
    let (label, rest) = (parts["label"].trim_matches(['*', ' ']), &parts["rest"]);
    let mut row = Record::from_iter([("name".into(), label.into()), ("notes".into(), rest.into())]);
    for figure in mentions(rest).into_iter().filter(|it| it.form() == Form::Number) {
        let after = rest[figure.range.end..].trim_start();
        let next_word = after.split(|c: char| !c.is_alphabetic()).next();
        let column = match figure.unit() {
            Some(unit) if figure.is_money() => format!("price_{unit}"),
            Some(unit) => unit.into(),
            None => next_word.filter(|it| !it.is_empty()).unwrap_or("number").into(),
        };
        let amount = figure.amount()?;
        let cell = if amount.fract() == 0.0 { (amount as i64).into() } else { amount.into() };
        row.entry(column).or_insert(cell);
    }
    (row.len() > 2).then_some(row)
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;

    #[test]
    fn lines_with_a_label_and_a_figure_are_records() {
        let notes =
            "Vans, 9 May\n- Alder: 9 seats, £90.50\n- Birch - £75, 12 seats, 2 days\nAsk Jo.";
        let rows = Vec::from_iter(lists_of_figures(notes).flat_map(|list| list.rows));
        assert_eq!(
            json!(rows),
            json!([
                {"name": "Alder", "notes": "9 seats, £90.50", "seats": 9, "price_gbp": 90.5},
                {"name": "Birch", "notes": "£75, 12 seats, 2 days", "price_gbp": 75, "seats": 12},
            ])
        );
    }

    #[test]
    fn a_name_needs_no_mark_before_its_figure() {
        let notes = "- Alder Van Hire €1,950, with a ramp\n- Birch €2,400\nDecide by 9 May.";
        let rows = Vec::from_iter(lists_of_figures(notes).flat_map(|list| list.rows));
        let prices = Vec::from_iter(rows.iter().map(|row| (&row["name"], &row["price_eur"])));
        assert_eq!(json!(prices), json!([["Alder Van Hire", 1950], ["Birch", 2400]]));
    }

    #[test]
    fn prose_and_the_fields_of_one_thing_are_no_list() {
        for text in ["The van took 9 people\nand the bus 40 people.", "Seats: 9 people\nHire: £90"]
        {
            assert_eq!(lists_of_figures(text).count(), 0, "{text}");
        }
    }
}
