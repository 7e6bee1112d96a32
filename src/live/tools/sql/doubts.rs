//! The ways in which a query runs, and gives a result that looks right and is not.

use std::sync::LazyLock;

use regex::{Captures, Regex};
use rusqlite::Connection;

use super::catalogue::{Column, Table};
use super::query::Selection;
use super::{dates, quoted};
use crate::text::csv::DateOrder;
use crate::text::values::Index;

const NAME: &str = r#""(?:[^"]|"")+"|`[^`]+`|\[[^\]]+\]|\w+"#;
const TEXT: &str = "'(?:[^']|'')*'";
const MOST_SHOWN: usize = 12;
pub(super) const READS_NO_TABLE: &str = "the query reads no table";

static COMPARISON: LazyLock<Regex> = LazyLock::new(|| {
    let operator = r"==?|!=|<>|(?:\bNOT\s+)?\b(?<like>LIKE)|(?:\bNOT\s+)?\bIN\s*\(";
    let pattern = format!(
        r"(?i)(?<name>{NAME})\s*(?:{operator})\s*(?<texts>{TEXT}(?:\s*,\s*{TEXT})*)(?<joined>\s*\|\|)?"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});
static ARITHMETIC: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(r"(?i)\b(?:sum|avg|total)\s*\(\s*(?:\w+\.)?(?<name>{NAME})\s*\)");
    Regex::new(&pattern).expect("the pattern is valid")
});
static ORDERING: LazyLock<Regex> = LazyLock::new(|| {
    let sorted = format!(
        r"\b(?:ORDER\s+BY\s|M(?:AX|IN)\s*\()\s*(?:\w+\.)?(?<sorted>{NAME})(?<joined>\s*[-+*(])?"
    );
    let compared = format!(r"(?<compared>{NAME})\s*(?:[<>]=?|\sBETWEEN\s)\s*'?\d");
    Regex::new(&format!("(?i){sorted}|{compared}")).expect("the pattern is valid")
});
static CONSTANT: LazyLock<Regex> = LazyLock::new(|| {
    let before = r"\b(?:SELECT|WHERE|OR|ORDER\s+BY|GROUP\s+BY)\s|\b(?:SUM|AVG|MAX|MIN|CAST)\s*\(";
    let pattern =
        format!(r"(?i)(?:{before})\s*(?<first>{TEXT}|\d{{4}}\b)|(?<compared>{TEXT}|\b\d+)\s*[<>=]");
    Regex::new(&pattern).expect("the pattern is valid")
});
static WORDED_BOUND: LazyLock<Regex> = LazyLock::new(|| {
    let bound = r"'(?:\p{L}+\.? \d|\d+ \p{L})[^']*'";
    Regex::new(&format!(r"(?i)(?:<=?|[^<]>=?|\sBETWEEN\s)\s*({bound})"))
        .expect("the pattern is valid")
});
static AS_NUMBER: LazyLock<Regex> = LazyLock::new(|| {
    let pattern = format!(
        r"(?i)(?:({NAME})\s*)?(?:[-+*/]\s*(?:\w+\.)?({NAME})?|\sAS\s+(?:REAL|INT|FLOAT|NUM|DEC))|\b(?:sum|avg|total)\s*\(\s*({NAME})\s*\)"
    );
    Regex::new(&pattern).expect("the pattern is valid")
});
/// Values, in their quotes, that SQLite takes for another number than a person does.
static MISREAD: LazyLock<Regex> = LazyLock::new(|| {
    Regex::new(r"^'(?:-?[\d.]+,\d|\(\W?\d[\d.,]*\)'|[\d.,]+-'|-?[$€£¥△▲−]\s*\d)")
        .expect("the pattern is valid")
});
static LITERAL: LazyLock<Regex> = LazyLock::new(|| Regex::new(TEXT).expect("the pattern is valid"));

static DATE_FUNCTION: LazyLock<Regex> = LazyLock::new(|| {
    let function =
        format!(r"strftime\s*\(\s*{TEXT}\s*,|(?:date|datetime|julianday|unixepoch)\s*\(");
    Regex::new(&format!(r"(?i)\b(?:{function})\s*(?:\w+\.)?(?<name>{NAME})"))
        .expect("the pattern is valid")
});
/// What is quoted comes first, to be passed over. So does rounding down, as in `year / 10 * 10`.
static DIVISION: LazyLock<Regex> = LazyLock::new(|| {
    let pattern =
        format!(r#"{TEXT}|"[^"]*"|`[^`]*`|\[[^\]]*\]|/\*|\*/|/(?:\s*(\d+)[\s)]*\*\s*(\d+))?"#);
    Regex::new(&pattern).expect("the pattern is valid")
});

pub(super) fn first(
    connection: &Connection,
    tables: &[Table],
    selection: &Selection,
) -> Option<String> {
    let Selection { sql, read, .. } = selection;
    let is_read = |table: &&Table| read.iter().any(|(name, _)| table.is_named(name));
    let tables: Vec<_> = tables.iter().filter(is_read).collect();
    if tables.is_empty() {
        return Some(READS_NO_TABLE.into());
    }
    let in_doubt = |(table, column): &(String, String)| {
        let table = tables.iter().find(|known| known.is_named(table))?;
        table.columns.iter().find(|known| known.name == *column)?.doubt.clone()
    };
    (read.iter().find_map(in_doubt))
        .or_else(|| name_as_constant(&tables, sql))
        .or_else(|| spelt_date_in_function(&tables, sql))
        .or_else(|| missing_text(connection, &tables, sql))
        .or_else(|| sum_of_text(connection, &tables, sql))
        .or_else(|| misread_numbers(connection, &tables, sql))
        .or_else(|| order_of_text(connection, &tables, sql))
        .or_else(|| bound_in_words(&tables, sql))
}

/// `sql` with each text that no row has replaced by the one value that holds it as whole words, as
/// 'Dallas Cowboys' holds 'Dallas'. `None` if there is no such text.
pub(super) fn with_real_values(
    connection: &Connection,
    tables: &[Table],
    sql: &str,
    notes: &mut Vec<String>,
) -> Option<String> {
    let tables: Vec<_> = tables.iter().collect();
    let mut real_value = |name: &str, text: &str| {
        let [place @ (table, column)] = columns_named(&tables, name)[..] else { return None };
        if first_where(connection, place, &format!("= {text}")).is_some() {
            return None;
        }
        let (mut values, wanted) =
            (table.values(connection, column).ok()?, text.trim_matches('\''));
        values.retain(|value| {
            value.to_lowercase().contains(&wanted.to_lowercase())
                && Index::of(value).has_whole(wanted)
        });
        let [value] = <[String; 1]>::try_from(values).ok()?;
        first_where(connection, place, &format!("= {value}"))?;
        notes.push(format!(
            "no row has {} = {text}, so the query took {value}",
            quoted(&column.name)
        ));
        Some(value)
    };
    let mended = COMPARISON.replace_all(sql, |found: &Captures<'_>| {
        if found.name("like").or(found.name("joined")).is_some() {
            return found[0].to_owned();
        }
        let real = |text: &Captures<'_>| {
            real_value(&found["name"], &text[0]).unwrap_or(text[0].to_owned())
        };
        found[0].replace(&found["texts"], &LITERAL.replace_all(&found["texts"], real))
    });
    (mended != sql).then(|| mended.into_owned())
}

/// `sql` with each division giving a fraction. `None` if it has none.
pub(super) fn with_exact_division(sql: &str) -> Option<String> {
    let exact = DIVISION.replace_all(sql, |found: &Captures<'_>| {
        let rounds_down =
            found.get(1).zip(found.get(2)).is_some_and(|(a, b)| a.as_str() == b.as_str());
        let divides = found[0].starts_with('/') && &found[0] != "/*" && !rounds_down;
        format!("{}{}", if divides { "* 1.0 " } else { "" }, &found[0])
    });
    (exact != sql).then(|| exact.into_owned())
}

/// To SQLite, 3 / 4 is 0.
pub(super) fn of_division(plain: &Selection, exact: &Selection) -> Option<String> {
    let cells = |selection: &'_ Selection| -> Vec<_> {
        let cells =
            selection.rows.iter().filter_map(|row| row.as_object()).flat_map(|row| row.values());
        cells
            .map(|cell| cell.as_f64().map_or(cell.to_string(), |number| number.to_string()))
            .collect()
    };
    (cells(plain) != cells(exact)).then(|| {
        format!(
            "a division of whole numbers drops the fraction; to keep it, write: {}\nto drop it, put floor() around the division",
            exact.sql
        )
    })
}

/// These functions give null for any date that is not in ISO form.
fn spelt_date_in_function(tables: &[&Table], sql: &str) -> Option<String> {
    DATE_FUNCTION.captures_iter(sql).find_map(|found| {
        let (_, column) = *columns_named(tables, &found["name"]).first()?;
        let (name, date) = (quoted(&column.name), column.spelt_date.as_ref()?);
        Some(format!(
            "{name} holds dates such as '{date}', which date functions do not take; it sorts by time \
             as it is, so compare it, as in {name} >= '2020-01-01'"
        ))
    })
}

/// `WHERE 2008 > 600` holds for every row, also where a column is called 2008.
fn name_as_constant(tables: &[&Table], sql: &str) -> Option<String> {
    CONSTANT.captures_iter(sql).find_map(|found| {
        let written = found.name("first").or(found.name("compared"))?.as_str();
        let (_, column) = *columns_named(tables, written.trim_matches('\'')).first()?;
        Some(format!(
            "{written} is a constant here; for the column, write {}",
            quoted(&column.name)
        ))
    })
}

/// A sum over "United States" is 0 if the table says "USA".
fn missing_text(connection: &Connection, tables: &[&Table], sql: &str) -> Option<String> {
    for found in COMPARISON.captures_iter(sql).filter(|found| found.name("joined").is_none()) {
        let columns = columns_named(tables, &found["name"]);
        let operator = if found.name("like").is_some() { "LIKE" } else { "=" };
        for text in LITERAL.find_iter(&found["texts"]).map(|text| text.as_str()) {
            let test = format!("{operator} {text}");
            if text != "''"
                && let Some((table, column)) = columns.first()
                && columns.iter().all(|place| first_where(connection, *place, &test).is_none())
            {
                let mut values = table.values(connection, column).ok()?;
                let wanted = text.to_lowercase();
                values.sort_by_cached_key(|value| {
                    (-1000.0 * strsim::sorensen_dice(&value.to_lowercase(), &wanted)) as i32
                });
                let which =
                    if values.len() > MOST_SHOWN { "The nearest values" } else { "Its values" };
                values.truncate(MOST_SHOWN);
                let (name, values) = (quoted(&column.name), values.join(", "));
                return Some(format!("no row has {name} {test}. {which} are: {values}"));
            }
        }
    }
    None
}

/// SQLite adds up "1.200,50" as 1.2, and "unknown" as 0.
fn sum_of_text(connection: &Connection, tables: &[&Table], sql: &str) -> Option<String> {
    ARITHMETIC.captures_iter(sql).find_map(|found| {
        let place = *columns_named(tables, &found["name"]).first()?;
        let value = first_where(connection, place, "GLOB '*[^0-9.-]*'")?;
        let name = quoted(&place.1.name);
        let is_text = value.parse::<f64>().is_err();
        is_text.then(|| {
            format!("{name} holds text such as '{value}', which cannot be added up as it is")
        })
    })
}

/// Made a number, "1,200 kg" is 1 and "(300)" is 0.
fn misread_numbers(connection: &Connection, tables: &[&Table], sql: &str) -> Option<String> {
    let operands = AS_NUMBER.captures_iter(sql).flat_map(|found| [1, 2, 3].map(|at| found.get(at)));
    operands.flatten().find_map(|name| {
        let (table, column) = *columns_named(tables, name.as_str()).first()?;
        let values = column.declared.contains("TEXT").then(|| table.values(connection, column).ok())??;
        let value = values.into_iter().find(|value| MISREAD.is_match(value))?;
        Some(format!(
            "{} holds text such as {value}, whose separator or sign SQLite misreads; take that out with replace() first",
            quoted(&column.name)
        ))
    })
}

/// As text, "9 km" is more than "10 km". Dates and codes of one length sort well.
fn order_of_text(connection: &Connection, tables: &[&Table], sql: &str) -> Option<String> {
    ORDERING.captures_iter(sql).filter(|found| found.name("joined").is_none()).find_map(|found| {
        let written = found.name("sorted").or(found.name("compared"))?.as_str();
        let (table, column) = *columns_named(tables, written).first()?;
        if column.spelt_date.is_some() {
            return column.doubt_in_order.clone();
        }
        let values = table.values(connection, column).ok()?;
        let leading_digits = |value: &String| {
            Some(value.strip_prefix('\'')?.bytes().take_while(u8::is_ascii_digit).count())
        };
        let mut numbers: Vec<_> =
            values.iter().filter(|value| leading_digits(value) > Some(0)).collect();
        numbers.sort_by_key(|value| leading_digits(value));
        let (short, long) = (numbers.first()?, numbers.last()?);
        let name = quoted(&column.name);
        (numbers.len() * 2 > values.len() && leading_digits(short) != leading_digits(long)).then(
            || {
                format!(
                    "{name} holds text such as {short} and {long}, which does not sort by size; \
                 if it is a number, use CAST({name} AS REAL)"
                )
            },
        )
    })
}

/// As text, "December 1" comes before "November 15".
fn bound_in_words(tables: &[&Table], sql: &str) -> Option<String> {
    let bound = &WORDED_BOUND.captures(sql)?[1];
    let has_dates =
        tables.iter().flat_map(|table| &table.columns).any(|it| it.spelt_date.is_some());
    if has_dates && dates::read(bound.trim_matches('\''), DateOrder::DayFirst).is_some() {
        return None;
    }
    Some(format!(
        "{bound} is compared by the alphabet, not as a date or an amount; if the rows are in order, compare `rowid`"
    ))
}

fn columns_named<'t>(tables: &[&'t Table], written: &str) -> Vec<(&'t Table, &'t Column)> {
    let name = written.trim_matches(['"', '`', '[', ']']).replace("\"\"", "\"");
    let all =
        tables.iter().flat_map(|table| table.columns.iter().map(move |column| (*table, column)));
    all.filter(|(_, column)| column.name.eq_ignore_ascii_case(&name)).collect()
}

fn first_where(
    connection: &Connection,
    (table, column): (&Table, &Column),
    test: &str,
) -> Option<String> {
    let (table, column) = (table.qualified(), quoted(&column.name));
    let query = format!("SELECT CAST({column} AS TEXT) FROM {table} WHERE {column} {test} LIMIT 1");
    connection.query_row(&query, [], |row| row.get(0)).ok()
}
