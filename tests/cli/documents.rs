//! A file's text says what its page shows.

use crate::support::documents::*;
use crate::support::*;

fn reading(name: &str, content: impl AsRef<[u8]>) -> Ran {
    let yaml = format!(
        "task: Read.\ntools: {{r: {{read_file: {{path: {name}, html: text}}}}}}\nflow: {{steps: [{{tool: r}}]}}"
    );
    Test::new(&yaml).file(name, content).run()
}

fn text_of(name: &str, content: impl AsRef<[u8]>) -> String {
    reading(name, content).exit(0).never_shows("warning").stdout.trim().to_owned()
}

fn page(drawings: &[String]) -> String {
    text_of("a.pdf", pdf_of(&[drawings.concat()])).replace("[page 1]\n", "")
}

#[test]
fn a_raised_figure_stays_a_power_in_every_format() {
    let raised = run(r#"<w:vertAlign w:val="superscript"/>"#, "6");
    let slide = r#"<a:r><a:t>10</a:t></a:r><a:r><a:rPr baseline="30000"/><a:t>6</a:t></a:r>"#;
    let span = r#"<text:p>10<text:span text:style-name="Up">6</text:span></text:p>"#;
    for (name, content, place) in [
        ("a.docx", docx_of(&format!("<w:p>{}{raised}</w:p>", run("", "10"))), ""),
        ("a.pptx", pptx(slide), "[slide 1]\n"),
        ("a.odt", open_document("text", span), ""),
        ("a.rtf", br"{\rtf1 10{\super\fs20 6}}".into(), ""),
        ("a.html", b"<p>10<sup>6</sup>".into(), ""),
        ("a.pdf", pdf(&["10) Tj /F1 7 Tf 13.5 4 Td (6"]), "[page 1]\n"),
    ] {
        assert_eq!(text_of(name, content), format!("{place}10^6"), "{name}");
    }
}

#[test]
fn struck_hidden_and_symbol_text_reads_as_word_shows_it() {
    let runs = [
        run("<w:strike/>", "30"),
        run("", "60"),
        run("<w:vanish/>", "0"),
        run(r#"<w:rFonts w:ascii="Symbol"/>"#, " m"),
        run("", "g "),
        r#"<w:r><w:sym w:font="Symbol" w:char="F0A3"/><w:t>1</w:t><w:noBreakHyphen/><w:t>2</w:t></w:r>"#.into(),
        format!("<w:r><w:ruby><w:rt>{}</w:rt><w:rubyBase>{}</w:rubyBase></w:ruby></w:r>", run("", "にち"), run("", "日")),
    ];
    assert_eq!(
        text_of("a.docx", docx_of(&format!("<w:p>{}</w:p>", runs.concat()))),
        "~~30~~60 μg ≤1-2日"
    );
}

#[test]
fn a_line_through_a_pdfs_figure_strikes_it() {
    assert_eq!(page(&[drawn(72, 400, "30 60"), "72 404 m 85 404 l S ".into()]), "~~30~~ 60");
}

#[test]
fn a_pdfs_table_keeps_its_rows_and_its_empty_cells_in_any_order_of_drawing() {
    let columns = [
        drawn(300, 700, "Out\n\n310"),
        drawn(72, 700, "Item\nRent\nPower"),
        drawn(200, 700, "In\n1,200"),
    ];
    assert_eq!(
        page(&columns),
        "| Item | In | Out |\n|---|---|---|\n| Rent | 1,200 |  |\n| Power |  | 310 |"
    );
}

#[test]
fn a_pdfs_long_cells_are_no_column_of_prose() {
    let places = "Accounts payable, second floor\nWarehouse and logistics, north\nCustomer service, by the door";
    let text = page(&[drawn(72, 700, "Anna\nBenny\nClara"), drawn(200, 700, places)]);
    assert!(text.ends_with("| Clara | Customer service, by the door |"), "{text}");
}

#[test]
fn a_pdfs_wrapped_cell_joins_its_row_and_a_short_one_does_not() {
    let rows = [
        drawn(72, 700, "Part\nPump\n\nHose"),
        drawn(200, 700, "Note\nIt is checked on each\nMonday\nNew\nSpare"),
        drawn(330, 700, "Cost\n30\n\n4\n5"),
    ];
    let expected =
        "| Pump | It is checked on each Monday | 30 |\n| Hose | New | 4 |\n|  | Spare | 5 |";
    assert_eq!(page(&rows), format!("| Part | Note | Cost |\n|---|---|---|\n{expected}"));
}

#[test]
fn a_pdfs_label_that_is_centred_beside_two_rows_belongs_to_both() {
    let rows = [
        drawn(72, 700, "Area"),
        drawn(72, 678, "North"),
        drawn(200, 700, "Shop\nLeeds\nYork"),
        drawn(300, 700, "Sales\n10\n20"),
    ];
    assert!(
        page(&rows).ends_with("| North | Leeds | 10 |\n| North | York | 20 |"),
        "{}",
        page(&rows)
    );
}

#[test]
fn a_pdfs_columns_of_prose_are_read_one_after_the_other() {
    let left = "Members may borrow six books at\none time and keep them all for a\nmonth, unless another reader asks.";
    let right = "Visitors may read in the hall, but\nmay not take any book out of the\nhouse without a written leave.";
    assert_eq!(page(&[drawn(72, 700, left), drawn(320, 700, right)]), format!("{left}\n\n{right}"));
}

#[test]
fn a_pdfs_close_numbers_stay_apart() {
    assert_eq!(
        page(&[drawn(72, 400, "12"), drawn(89, 400, "34"), drawn(110, 400, "56.78")]),
        "12 34  56.78"
    );
}

#[test]
fn a_pdfs_vertical_text_is_read_down_its_columns() {
    let moves = r"\001) Tj 0 -12 Td (\002) Tj 0 -12 Td (\003) Tj -16 24 Td (\004) Tj 0 -12 Td (\005) Tj 0 -12 Td (\006";
    assert_eq!(page(&[drawn(72, 400, moves)]), "一二三\n四五六");
}

#[test]
fn a_scan_is_named_though_it_has_a_stamp_and_a_blank_page_is_not() {
    let stamped = format!("{SCAN}{}", drawn(400, 20, "Scanned"));
    let ran = reading("a.pdf", pdf_of(&[stamped, String::new()]));
    ran.stderr_has("a picture with little text on page 1;").never_shows("page 2");
}

#[test]
fn a_web_page_keeps_its_lists_numbers_and_its_merged_labels() {
    let html = r#"<ol start="7"><li>Rent</li><li>Pets</li></ol><p hidden>Draft</p>
        <table><tr><th>Area<th>Shop<tr><td rowspan=2>North<td>A<tr><td>B</table>"#;
    let table = "| Area | Shop |\n|---|---|\n| North | A |\n| North | B |";
    assert_eq!(text_of("a.html", html), format!("7. Rent\n8. Pets\n\n{table}"));
}

#[test]
fn a_web_page_is_read_by_its_own_counting_styles_and_encoding() {
    let lists =
        r#"<ol type="a" start="3"><li>x<li value="9">y</ol><hr><ol reversed><li>p<li>q</ol>"#;
    assert_eq!(text_of("a.html", lists), "- c. x\n- i. y\n\n---\n\n- 2. p\n- 1. q");
    assert_eq!(
        text_of("a.html", r#"<span style="text-decoration: line-through">5</span>7"#),
        "~~5~~7"
    );
    assert_eq!(text_of("a.html", b"<meta charset=shift_jis>\x93\x8c"), "東");
}

#[test]
fn a_workbook_is_read_without_its_hidden_rows_and_says_so() {
    let rows: &[&[&str]] = &[&["Part", "Cost"], &["old", "9"], &["new", "=B2*2"]];
    reading("a.xlsx", xlsx_with(rows, Some(2), ""))
        .stdout("[sheet Stock]\n| Part | Cost |\n|---|---|\n| new | #FORMULA NOT WORKED OUT |\n")
        .stderr_has("a.xlsx has hidden rows (1)");
}

#[test]
fn an_email_is_decoded_with_what_is_attached_to_it() {
    let part = |headers: &str, body: &str| format!("--x\r\n{headers}\r\n\r\n{body}\r\n");
    let mail = [
        "From: shop@example.com\r\nSubject: =?utf-8?q?Caf=C3=A9?=\r\nContent-Type: multipart/mixed; boundary=x\r\n\r\n".into(),
        part("Content-Type: text/plain; charset=utf-8\r\nContent-Transfer-Encoding: quoted-printable", "We re=\r\nfund =E2=82=AC24."),
        part("Content-Disposition: attachment; filename=terms.rtf", r"{\rtf1 Ten days.}"),
        part("Content-Disposition: attachment; filename=bill.pdf", "torn"),
        "--x--\r\n".into(),
    ];
    reading("a.eml", mail.concat())
        .stdout_has("Subject: Café\n\nWe refund €24.\n\n# Attachment: terms.rtf\n\nTen days.")
        .stderr_has("`bill.pdf` attached, which was left out: it is damaged");
}

#[test]
fn text_in_a_legacy_encoding_is_read_and_bytes_that_are_no_text_are_not() {
    for (encoding, text) in [
        (encoding_rs::SHIFT_JIS, "社員は毎年二十日の有給休暇を取ることができます。"),
        (encoding_rs::WINDOWS_1252, "Für größere Schäden gilt eine Gebühr von 250 €."),
    ] {
        assert_eq!(text_of("a.txt", encoding.encode(text).0), text);
    }
    reading("a.txt", b"caf\xe9").stdout("café\n").stderr_has("taken for windows-1252 on few signs");
    reading("a.txt", Vec::from_iter(1..=255u8)).exit(1).stderr_has("neither text nor");
}

#[test]
fn a_long_document_is_summarised_from_all_its_parts() {
    let section = |n| format!("# Part {n}\n\n{}\n\n", "Nothing of note happened here. ".repeat(40));
    let test = Test::workflow("summarise.yaml")
        .file("long.md", (0..40).map(section).collect::<String>())
        .model(|request| {
            text(if request.last().contains("# Part") { "A dull part." } else { "All dull." })
        });
    let file = format!("file={}", test.path("long.md").display());
    let ran = test.run_with(&["--input", &file, "--set", "models.default.context_length=4096"]);
    let sent: String = ran.chats.iter().map(Request::text).collect();
    assert!((0..40).all(|n| sent.contains(&format!("# Part {n}\n"))), "{ran}");
    ran.exit(0).stdout("All dull.\n");
}

#[test]
fn chunks_take_a_size_in_characters() {
    let yaml = "task: 一二三。四五六。七八。\nflow: {steps: [{stop: \"{{ task | chunks(8) | join('|') }}\"}]}";
    Test::new(yaml).run().stdout("一二三。四五六。|七八。\n");
}
