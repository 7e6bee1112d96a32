//! Tables as people keep them give the numbers that a clean one would, or say why they may not.

use crate::support::documents::*;
use crate::support::*;

/// `keys` are more for the tool.
fn asking(name: &str, content: impl AsRef<[u8]>, keys: &str) -> Test {
    let flow = r#"flow: {steps: [{tool: data, args: {query: "{{ task }}"}}]}"#;
    Test::new(&format!("tools: {{data: {{sql: {{files: [{name}], {keys}}}}}}}\n{flow}"))
        .file(name, content)
}

fn gives(test: &Test, query: &str, expected: impl Into<Value>) -> Ran {
    let ran = test.run_with(&[query]).exit(0);
    assert_eq!(ran.json()[0]["v"], expected.into(), "{query}\n{ran}");
    ran
}

#[test]
fn numbers_are_read_as_their_table_writes_them() {
    for (table, sum) in [
        ("a;n;price\nx;1.200;12,50\ny;950;0,99\n", 2150),
        ("a,n\nx,500\ny,(300)\n", 200),
        ("a\tn\nx\t1 200\ny\t▲200\n", 1000),
    ] {
        gives(&asking("t.csv", table, ""), "SELECT sum(n) AS v FROM t", sum).never_shows("warning");
    }
    gives(&asking("t.csv", "a,n\nx,(1999)\n", ""), "SELECT n AS v FROM t", "(1999)");
}

#[test]
fn a_decimal_comma_in_a_workbooks_text_does_not_change_its_numbers() {
    let file = xlsx(&[&["price", "n"], &["12,50", "1.234"]]);
    gives(&asking("t.xlsx", file, ""), "SELECT n + price AS v FROM t", 13.734);
}

#[test]
fn a_separator_that_could_be_either_names_the_key_that_settles_it() {
    let (table, query) = ("a;n\nx;1.200\ny;950\n", "SELECT sum(n) AS v FROM t");
    asking("t.csv", table, "").run_with(&[query]).stderr_has(r#"`decimal: ","`"#);
    gives(&asking("t.csv", table, ""), "SELECT min(a) AS v FROM t", "x").never_shows("warning");
    gives(&asking("t.csv", table, "decimal: ','"), query, 2150).never_shows("warning");
}

#[test]
fn arithmetic_on_text_that_sqlite_would_misread_is_in_doubt() {
    let test = asking("t.csv", "a,n,w\nx,2,12 kg\ny,1,\"1,200 kg\"\n", "");
    for query in
        ["SELECT sum(n * w) FROM t", "SELECT w / 2.0 FROM t", "SELECT max(CAST(w AS REAL)) FROM t"]
    {
        test.run_with(&[query]).stderr_has("'1,200 kg', whose separator or sign");
    }
    gives(&test, "SELECT sum(n * replace(w, ',', '')) AS v FROM t", 1224).never_shows("warning");
}

#[test]
fn dates_keep_their_spelling_and_compare_by_time() {
    for [early, late] in [
        ["12/15/2023", "01/20/2024"],
        ["02.12.2023", "01.02.2024"],
        ["9 May 2023", "10 April 2024"],
    ] {
        let test = asking("t.csv", format!("a,day\nx,{late}\ny,{early}\n"), "");
        gives(&test, "SELECT max(day) AS v FROM t", late).never_shows("warning");
        gives(&test, "SELECT day AS v FROM t WHERE day < '2024-01-01'", early);
        test.run_with(&["SELECT strftime('%Y', day) FROM t"])
            .stderr_has("date functions do not take");
    }
    let (table, query) = ("a,day\nx,1/2/2024\ny,2/1/2024\n", "SELECT max(day) AS v FROM t");
    asking("t.csv", table, "").run_with(&[query]).stderr_has("`dates: day_first`");
    gives(&asking("t.csv", table, "dates: day_first"), query, "1/2/2024").never_shows("warning");
}

#[test]
fn rows_of_totals_are_left_out_wherever_they_stand() {
    for (table, lines) in [
        (
            "a,n\nx,1\ny,2\nSubtotal one,3\nz,7\nSubtotal two,7\nGrand total,10\n",
            "lines 4, 6, 7 are",
        ),
        ("a,n\nx,3\ny,7\n,10\n", "line 4 is"),
        ("a,n\nTotal,10\nx,3\ny,7\n", "line 2 is"),
        ("a,n\n東,4\n西,6\n本州 小計,10\n", "line 4 is"),
    ] {
        gives(&asking("t.csv", table, ""), "SELECT sum(n) AS v FROM t", 10).stderr_has(lines);
    }
    let firms = asking("t.csv", "a,n\nAcme,5\nTotal Care Ltd,5\n", "");
    gives(&firms, "SELECT sum(n) AS v FROM t", 10).never_shows("warning");
}

#[test]
fn a_header_of_two_rows_names_the_columns() {
    let table = "Shop,Sales,\n,2023,2024\nLeeds,100,4\nYork,200,6\n";
    gives(&asking("t.csv", table, ""), "SELECT sum(`Sales 2024`) AS v FROM t", 10)
        .stderr_has("`header_rows: 1`");
    gives(&asking("t.csv", table, "header_rows: 1"), "SELECT count(*) AS v FROM t", 3)
        .never_shows("warning");
}

#[test]
fn a_row_of_units_is_no_data() {
    for units in ["name,kg,EUR", "name,$,$"] {
        let test = asking("t.csv", format!("a,b,c\n{units}\nx,1,3\ny,2,4\n"), "");
        gives(&test, "SELECT count(*) AS v FROM t", 2).stderr_has("second row of the header");
    }
}

#[test]
fn a_label_that_is_merged_over_rows_belongs_to_each() {
    let rows: &[&[&str]] = &[&["a", "n"], &["North", "1"], &["", "2"], &["South", "4"]];
    let cell = |more: &str, text: &str| {
        format!(
            r#"<table:table-cell office:value-type="string" {more}><text:p>{text}</text:p></table:table-cell>"#
        )
    };
    let north = cell(r#"table:number-rows-spanned="2""#, "North");
    let lines = [(cell("", "a"), "n"), (north, "1"), ("<table:covered-table-cell/>".into(), "2")];
    let lines = lines.map(|(first, text)| {
        format!("<table:table-row>{first}{}</table:table-row>", cell("", text))
    });
    let ods = open_document(
        "spreadsheet",
        &format!(r#"<table:table table:name="S">{}</table:table>"#, lines.concat()),
    );
    for (name, file) in [("t.xlsx", xlsx_with(rows, None, "A2:A3")), ("t.ods", ods)] {
        gives(&asking(name, file, ""), "SELECT sum(n) AS v FROM t WHERE a = 'North'", 3);
    }
}

#[test]
fn hidden_rows_count_only_if_the_author_says_so() {
    let file = xlsx_with(&[&["a", "n"], &["x", "1"], &["y", "2"]], Some(3), "");
    let query = "SELECT sum(n) AS v FROM t";
    gives(&asking("t.xlsx", &file, ""), query, 1).stderr_has("`hidden: true`");
    gives(&asking("t.xlsx", &file, "hidden: true"), query, 3).never_shows("warning");
}

#[test]
fn a_models_query_fails_on_a_formula_without_a_result_and_on_a_share_of_whole_numbers() {
    for (query, told) in [
        ("SELECT sum(cost) FROM t", "never worked out"),
        ("SELECT won / 4 FROM t", "write: SELECT won * 1.0 / 4 FROM t"),
        ("SELECT won / 2 * 2 AS v, '1/2' AS w FROM t LIMIT 1", r#"[{"v":2,"w":"1/2"}]"#),
    ] {
        let yaml = "task: Go.\ntools: {data: {sql: {files: [t.xlsx]}}}\n\
                    agents: {A: {grounding: warn, tools: [data]}}\nflow: {agent: A}";
        let test =
            Test::new(yaml).file("t.xlsx", xlsx(&[&["won", "cost"], &["3", "=A2"], &["1", "4"]]));
        let result =
            test.replies([call("data", json!({"query": query})), text("done")]).run().only_result();
        assert!(result.contains(told), "{result}");
    }
}

#[test]
fn a_large_table_is_converted_once_and_again_when_it_changes() {
    let table = format!("a,n\n{}Total,60000\n", "a fairly long name,1\n".repeat(60_000));
    let (test, query) = (asking("t.csv", table, ""), "SELECT count(*) AS v FROM t");
    let copies = || {
        Vec::from_iter(
            test.path(".runner/tables")
                .read_dir()
                .unwrap()
                .map(|it| it.unwrap().metadata().unwrap().modified().unwrap()),
        )
    };
    gives(&test, query, 60_000);
    let first = copies();
    gives(&test, query, 60_000).stderr_has("row of totals");
    assert_eq!(copies(), first);
    test.edit("t.csv", "Total", "Other");
    gives(&test, query, 60_001);
    assert_eq!(copies().len(), 1);
}
