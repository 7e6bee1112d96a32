//! The `sql` tool.

use crate::support::documents::xlsx;
use crate::support::*;

const SALES: &str =
    "zip,country,total,note\n01234,USA,\"$1,200.10\",a\n99501,usa,$0.20,2 kg\n10115,Germany,n/a,\n";
const TOOL: &str = "tools: {data: {timeout: 2s, sql: {files: [sales.csv]}}}\n";

fn stepping() -> Test {
    let flow = r#"flow: {steps: [{tool: data, args: {query: "{{ task }}"}}]}"#;
    Test::new(&format!("{TOOL}{flow}")).file("sales.csv", SALES)
}

fn told_after(query: &str) -> String {
    let yaml = format!(
        "task: Sum it.\n{TOOL}agents: {{A: {{grounding: warn, tools: [data]}}}}\nflow: {{agent: A}}"
    );
    let replies = [call("data", json!({"query": query})), text("done")];
    Test::new(&yaml).file("sales.csv", SALES).replies(replies).run().only_result()
}

#[test]
fn numbers_are_added_as_numbers_and_codes_keep_their_zeros() {
    let query = "SELECT sum(total) AS sum, count(total) AS n, min(zip) AS zip FROM sales WHERE country IN ('USA', 'Germany');";
    for saved in resaved(SALES) {
        let test = stepping().file("sales.csv", saved);
        let rows = test.run_with(&[query]).exit(0).never_shows("warning").json();
        assert_eq!(rows, json!([{"sum": 1200.3, "n": 2, "zip": "01234"}]));
        std::fs::remove_file(test.path("sales.csv")).unwrap();
        test.runner(&["test", JOURNAL]).exit(0);
    }
}

#[test]
fn a_database_a_sheet_and_a_csv_file_are_joined() {
    let test = stepping()
        .file("parts list.xlsx", xlsx(&[&["Our parts"], &["zip", "count"], &["99501", "7"]]));
    let database = rusqlite::Connection::open(test.path("shop #1.db")).unwrap();
    database
        .execute_batch(
            "CREATE TABLE shops (zip TEXT, name); INSERT INTO shops VALUES ('99501', '北')",
        )
        .unwrap();
    test.edit("team.yaml", "[sales.csv]", "[sales.csv, 'shop #1.db', parts list.xlsx]");
    let ran = test.run_with(&[
        "SELECT name, count FROM sales JOIN shops USING (zip) JOIN parts_list USING (zip)",
    ]);
    assert_eq!(ran.exit(0).stderr_has("`skip: 1`").json(), json!([{"name": "北", "count": 7}]));

    let before = std::fs::read(test.path("shop #1.db")).unwrap();
    for statement in [
        "DELETE FROM shops RETURNING name",
        "DROP TABLE sales",
        "ATTACH 'new.db' AS other",
        "VACUUM INTO 'new.db'",
        "PRAGMA writable_schema = 1",
        "SELECT load_extension('x')",
        "SELECT 1 FROM shops; DELETE FROM shops",
    ] {
        test.run_with(&[statement]).exit(1).stderr_has("this tool only reads");
    }
    assert_eq!(std::fs::read(test.path("shop #1.db")).unwrap(), before);
    assert!(!test.path("new.db").exists());
}

#[test]
fn the_model_sees_the_tables_and_the_cells_that_the_task_names() {
    let rows: String = (1..=20).map(|n| format!("town{n},{n}%\n")).collect();
    let yaml = format!(
        "task: What about Porto?\n{TOOL}agents: {{A: {{tools: [data]}}}}\nflow: {{agent: A}}"
    );
    let test = Test::new(&yaml).file("sales.csv", format!("city,share\n{rows}Porto,21%\n"));
    let ran = test.replies([text("done")]).run();
    insta::assert_snapshot!(
        ran.chats[0].body["tools"][0]["function"]["description"].as_str().unwrap()
    );
}

#[test]
fn what_is_not_there_comes_back_with_what_is() {
    for (query, told) in [
        ("SELECT * FROM sale", "there are: `sales`"),
        (r#"SELECT "totals" FROM sales"#, "there are: `total`, `zip`"),
        ("SELECT sum(total) FROM sales s WHERE s.country = 'United States'", "'USA'"),
        (
            "SELECT count(*) FROM sales WHERE country NOT IN ('usa', 'DE')",
            "no row has `country` = 'DE'",
        ),
        ("SELECT count(*) FROM sales WHERE country LIKE '%states%'", "'Germany'"),
        ("SELECT sum(note) FROM sales", "holds text such as 'a'"),
        ("SELECT count(*) FROM sales WHERE note > 'November 15'", "by the alphabet"),
        ("SELECT 42", "reads no table"),
    ] {
        let result = told_after(query);
        assert!(result.starts_with("Error: ") && result.contains(told), "{query}: {result}");
    }
}

#[test]
fn an_authors_query_may_find_nothing() {
    let ran = stepping().run_with(&["SELECT zip FROM sales WHERE country = 'Peru'"]);
    assert_eq!(ran.exit(0).stderr_has("no row has").json(), json!([]));
}

#[test]
fn an_endless_query_is_stopped() {
    let endless = "WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT";
    stepping().run_with(&[&format!("{endless} max(i) FROM n")]).exit(1).stderr_has("2s");
    stepping().run_with(&[&format!("{endless} i FROM n")]).exit(1).stderr_has("add LIMIT");
}

#[test]
fn a_table_that_cannot_be_read_whole_is_refused_by_its_line() {
    for (table, told) in [
        (&b"a,b\n1,2\n3,4,5\n6,7\n"[..], "line 3 has more cells"),
        (b"a,b\n1,\"2\n3,4\n", "line 2 of the CSV opens a quote"),
        (b"a,b;c\n1,2;3\n", "`sep: ','`"),
        (b"a,b\n\xe6\x9d\xb1\xe4\xba\xac\xe9\xa7\x85\xff,2\n", "not UTF-8"),
    ] {
        stepping()
            .file("sales.csv", table)
            .run_with(&["SELECT * FROM sales"])
            .exit(1)
            .stderr_has(told);
    }
}

#[test]
fn a_name_without_its_quotes_is_read_only_if_the_query_has_no_other_meaning() {
    let table = "Home team,Won,Lost,Won-Lost,\"Place, town\"\nHome team,5,2,x,Nara\n";
    for (query, rows) in [
        (
            "SELECT Place, town FROM sales WHERE home team = 'Home team'",
            json!([{"Place, town": "Nara"}]),
        ),
        ("SELECT home_team FROM sales", json!([{"Home team": "Home team"}])),
        ("SELECT Won-Lost AS n FROM sales", json!([{"n": 3}])),
    ] {
        assert_eq!(stepping().file("sales.csv", table).run_with(&[query]).exit(0).json(), rows);
    }
}

#[test]
fn numbers_that_are_text_are_not_sorted_in_silence() {
    let test = stepping().file("sales.csv", "day,length\n2026-01-09,9 km\n2026-01-10,10 km*\n");
    for query in [
        "SELECT day FROM sales ORDER BY length",
        "SELECT max(length) FROM sales",
        "SELECT day FROM sales WHERE length > 9",
    ] {
        test.run_with(&[query]).stderr_has("use CAST(`length` AS REAL)");
    }
    for query in
        ["SELECT max(day) FROM sales", "SELECT day FROM sales ORDER BY CAST(length AS REAL)"]
    {
        test.run_with(&[query]).exit(0).never_shows("warning");
    }
}

#[test]
fn a_columns_name_is_not_taken_for_a_constant_in_silence() {
    let test = stepping().file("sales.csv", "year,2008,low temp\n2008,700,3\n");
    for (query, cure) in [
        ("SELECT count(*) FROM sales WHERE year > 0 AND 2008 > 600", "write `2008`"),
        ("SELECT max('low temp') FROM sales", "write `low temp`"),
    ] {
        test.run_with(&[query]).stderr_has(cure);
    }
    test.run_with(&["SELECT `2008` FROM sales WHERE year = 2008"]).exit(0).never_shows("warning");
}

#[test]
fn mathematical_functions_work_as_in_sqlites_own_builds() {
    let query = "SELECT floor(-2.5) a, ceil(7) b, pow(2, 10) c, log(2, 8) d, mod(7, 4) e, sqrt(-1) f, ln('x') g FROM sales LIMIT 1";
    let row = json!({"a": -3.0, "b": 7, "c": 1024.0, "d": 3.0, "e": 3.0, "f": null, "g": null});
    assert_eq!(stepping().run_with(&[query]).exit(0).json(), json!([row]));
}

#[test]
fn a_row_of_totals_is_not_counted_twice_and_a_firm_called_total_is_kept() {
    for (last, sum, note) in [("Total,12", 12, "was left out"), ("Total,4", 16, "was kept")] {
        let test = stepping().file("sales.csv", format!("firm,litres\nAgip,5\nEsso,7\n{last}\n"));
        let ran = test.run_with(&["SELECT sum(litres) AS sum FROM sales"]).exit(0).stderr_has(note);
        assert_eq!(ran.json(), json!([{"sum": sum}]));
    }
}

#[test]
fn columns_of_one_name_are_numbered() {
    let test = stepping().file("sales.csv", "a,A,a_3,a\n1,2,3,4\n");
    let rows = test.run_with(&["SELECT * FROM sales"]).exit(0).json();
    assert_eq!(rows, json!([{"a": 1, "A_2": 2, "a_3": 3, "a_4": 4}]));
}

#[test]
fn a_doubtful_query_fails_its_step_if_a_model_wrote_it() {
    let query = "SELECT count(*) FROM sales WHERE country = 'United States'";
    stepping().run_with(&[query]).exit(0).stderr_has("warning");
    let flow = r#"flow: {steps: [{id: a, agent: A}, {tool: data, args: {query: "{{ steps.a.answer }}"}}]}"#;
    let test = Test::new(&format!("task: Count.\n{TOOL}agents: {{A: {{}}}}\n{flow}"));
    test.file("sales.csv", SALES).replies([text(query)]).run().exit(1).stderr_has("'USA'");
}

#[test]
fn a_query_only_reads_so_an_answer_that_gives_up_is_declined() {
    let yaml = format!("{TOOL}agents: {{A: {{tools: [data]}}}}\nflow: {{agent: A}}");
    let all = value(json!({"tool": "data", "arguments": {"query": "SELECT * FROM sales"}}));
    Test::new(&yaml)
        .file("sales.csv", SALES)
        .replies([all, shop::complete(), text("The table has no sellers."), text("Not found")])
        .model(|_| shop::no_call())
        .run_with(&["Who sold most?", "--set", "models.default.tool_calls=schema"])
        .exit(3)
        .sent(3, "reply only: Not found");
}

#[test]
fn a_query_that_drops_a_number_of_the_task_or_sorts_by_spelling_is_no_answer() {
    let yaml = format!("{TOOL}agents: {{A: {{tools: [data]}}}}\nflow: {{agent: A}}");
    let asked = |task: &str, query: &str, answer: &str| {
        let replies = [call("data", json!({"query": query})), text(answer)];
        Test::new(&yaml)
            .file("sales.csv", SALES)
            .replies(replies)
            .model(|_| shop::no_call())
            .run_with(&[task])
    };
    let over = |limit| format!("SELECT count(*) FROM sales WHERE total > {limit}");
    asked("How many sales are over 500?", &over(500), "There is 1.").exit(0);
    asked("How many sales are over 500?", &over(0), "There are 2.").exit(3).stdout_has("uses 500");
    let first = "SELECT country FROM sales ORDER BY country LIMIT 1";
    asked("Which country is listed first?", first, "Germany.").exit(3);
    asked("Which country is first alphabetically?", first, "Germany.").exit(0);
}
