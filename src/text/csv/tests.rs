use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde_json::json;

use super::*;

fn read(text: &str) -> Result<(Vec<Record>, String), String> {
    let mut notes = Vec::new();
    parse(text, Options::default(), &mut notes).map(|rows| (rows, notes.join("\n")))
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let rows =
        json!([{"id": "1", "body": "a, b; c\nd", "n": "1,5"}, {"id": "2", "body": "e", "n": ""}]);
    for (text, note) in [
        ("id,body,n\n1,\"a, b; c\nd\",\"1,5\"\n2,e,\n", ""),
        ("\"id\", \"body\", \"n\"\n1, \"a, b; c\nd\" , \"1,5\"\n2, e,\n", ""),
        ("sep=;\nid ; body ; n\n1;\"a, b; c\nd\";1,5\n2;e;", ""),
        ("```csv\nid|body|n\n1|\"a, b; c\nd\"|1,5\n2|e|\n```\n", ""),
        (
            "\u{feff}id;body;n\r\n1;\"a, b; c\r\nd\";1,5\r\n;;\r\n2;e\r\n\r\n",
            "line 5 of the CSV has fewer",
        ),
        (
            "Tickets\t\t\nid\tbody\tn\t\n1\t\"a, b; c\nd\"\t1,5\t\n2\te\t\t",
            "line 2 of the CSV was taken",
        ),
        ("Tickets, December\nBy: me\n\nid,body,n\n1,\"a, b; c\nd\",\"1,5\"\n\n2,e,", "skip=3"),
        ("id,body,n\n1,\"a, b; c\nd\",\"1,5\"\nid,body,n\n2,e,\n", "line 4 of the CSV repeats"),
        (",id,body,n\n0,1,\"a, b; c\nd\",\"1,5\"\n1,2,e,\n", "only numbers the rows"),
    ] {
        let (found, notes) = read(text).unwrap();
        assert_eq!(json!(found), rows, "{text}");
        assert!(notes.contains(note) && notes.is_empty() == note.is_empty(), "{text}: {notes}");
    }
}

#[test]
fn the_first_row_keeps_its_text() {
    for (text, first) in [
        ("body\nCannot log in; urgent\nRefund please\nDark mode", "Cannot log in; urgent"),
        ("body\nHello, it crashes\nThanks, all good\nDark mode", "Hello, it crashes"),
        ("body\nfirst\nsecond\n\nHello, it crashes\nlast", "first"),
        ("body\n\"a, b\"\nc\n", "a, b"),
        ("body\nbody\nc\n", "body"),
        (",id,body\n\n0,T1,first\n\n1,T2,second", "first"),
        ("Tickets\nid,body\n1,first", "first"),
        ("id\tbody\n1\t\"Cosy\" is the word\n", "\"Cosy\" is the word"),
        ("id,body\n1,\"  indented \"\n", "  indented "),
    ] {
        assert_eq!(read(text).unwrap().0[0]["body"], first, "{text}");
    }
    assert_eq!(read(",body\nT-1,x\n").unwrap().0[0]["column_1"], "T-1");
}

#[test]
fn what_is_ambiguous_names_its_line() {
    for (text, cause) in [
        ("a,b\n1,2\n\n3,4\n5,6,7\n", "line 5 of the CSV has a value in column 3"),
        (
            "a,b,\n1,x,\n,,\nTotal,1,tickets\nMean,1,tickets\n",
            "line 4 of the CSV has a value in column 3",
        ),
        ("a,b\n1,\"2\n3,4\n", "line 2 of the CSV opens a quote"),
        ("a,b\n1,\"Never\n2,a 5\" screen\n", "line 2 of the CSV opens a quote"),
        ("Tickets, May\n\nid,body\n1,x\n", "line 1 of the CSV may be its header or a title"),
        ("a,a\n1,2\n", "two columns named `a`"),
        ("part;price, EUR\nbolt;1,5\n", "line 1 of the CSV splits as well at ',' as at ';'"),
    ] {
        assert!(read(text).unwrap_err().contains(cause), "{text}");
    }
    let (_, doubt) = read("a,b\n1,\"Never\n2,a screen of 5\"\n").unwrap();
    assert!(doubt.contains("line 2 of the CSV has a quoted cell"));
}

/// Cells of awkward text, written with and without the quotes that they need.
#[test]
fn every_character_of_every_cell_is_kept_or_the_reader_says_why_not() {
    let pieces = ["a", "bc", "7", "東", " ", ",", ";", "\t", "\"", "\n", "\\", "|"];
    let mut random = ChaCha8Rng::seed_from_u64(3);
    for _ in 0..3000 {
        let separator = *[",", ";", "\t"].choose(&mut random).unwrap();
        let names = &["id", "body", "note"][..random.random_range(1..=3)];
        let mut cell = |_| -> String {
            let length = random.random_range(0..4);
            let before: String =
                (0..length).map(|_| *pieces.choose(&mut random).unwrap()).collect();
            before + "x" + pieces.choose(&mut random).unwrap()
        };
        let table: Vec<Vec<String>> =
            (0..4).map(|_| names.iter().map(&mut cell).collect()).collect();
        let written = |write: fn(&String) -> String| {
            let rows =
                table.iter().map(|row| row.iter().map(write).collect::<Vec<_>>().join(separator));
            [names.join(separator)].into_iter().chain(rows).collect::<Vec<_>>().join("\n")
        };

        let quoted = written(|cell| format!("\"{}\"", cell.replace('"', "\"\"")));
        let (rows, _) = read(&quoted).unwrap_or_else(|why| panic!("{quoted:?}: {why}"));
        let cells: Vec<Vec<String>> =
            rows.into_iter().map(|row| row.into_values().collect()).collect();
        assert_eq!(cells, table, "{quoted:?}");

        // Without quotes, only what lays out a table may go missing.
        let careless = written(String::clone);
        let content = |text: String| {
            text.replace(|c: char| c.is_whitespace() || c == '"', "").replace(separator, "")
        };
        if let Ok((rows, notes)) = read(&careless)
            && notes.is_empty()
        {
            let kept = rows.iter().flat_map(Record::values).map(String::as_str).collect();
            assert_eq!(content(kept), content(table.concat().concat()), "{careless:?}");
        }
    }
}
