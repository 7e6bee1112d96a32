//! The smallest files of each kind that hold a given text.

use std::io::{Cursor, Write};

use zip::write::{SimpleFileOptions, ZipWriter};

const SCHEMAS: &str = "http://schemas.openxmlformats.org";

/// The codes 1 to 6 draw 一二三四五六.
const KANJI: &str = "<< /Differences [1 /uni4E00 /uni4E8C /uni4E09 /uni56DB /uni4E94 /uni516D] >>";

/// A picture that covers the page.
pub const SCAN: &str = "q 612 0 0 792 0 0 cm BI /W 1 /H 1 /CS /G /BPC 8 ID x EI Q ";

/// A page for each text. An empty one stands for a scan.
pub fn pdf(pages: &[&str]) -> Vec<u8> {
    let page = |text: &&str| if text.is_empty() { SCAN.into() } else { drawn(72, 400, text) };
    pdf_of(&pages.iter().map(page).collect::<Vec<_>>())
}

/// Lines from the top down, in letters 12 points high.
pub fn drawn(x: u32, y: u32, lines: &str) -> String {
    let line =
        |(at, text): (u32, &str)| format!("BT /F1 12 Tf {x} {} Td ({text}) Tj ET ", y - 15 * at);
    (0..).zip(lines.lines()).map(line).collect()
}

/// From what each page draws.
pub fn pdf_of(pages: &[String]) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} >>", pages.len()),
        format!("<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding {KANJI} >>"),
    ];
    for content in pages {
        objects.push(format!(
            "<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] \
             /Resources << /Font << /F1 3 0 R >> >> /Contents {} 0 R >>",
            objects.len() + 2
        ));
        objects.push(format!("<< /Length {} >>\nstream\n{content}\nendstream", content.len()));
    }
    let size = objects.len() + 1;
    let (mut file, mut table) =
        ("%PDF-1.4\n".to_owned(), format!("xref\n0 {size}\n0000000000 65535 f \n"));
    for (number, object) in (1..).zip(objects) {
        table += &format!("{:010} 00000 n \n", file.len());
        file += &format!("{number} 0 obj\n{object}\nendobj\n");
    }
    let end =
        format!("trailer\n<< /Size {size} /Root 1 0 R >>\nstartxref\n{}\n%%EOF\n", file.len());
    [file, table, end].concat().into_bytes()
}

pub fn docx(text: &str) -> Vec<u8> {
    docx_of(&format!("<w:p>{}</w:p>", run("", text)))
}

/// `look` is the XML of its formatting.
pub fn run(look: &str, text: &str) -> String {
    format!(r#"<w:r><w:rPr>{look}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>"#)
}

pub fn docx_of(blocks: &str) -> Vec<u8> {
    let body = format!(
        r#"<w:document xmlns:w="{SCHEMAS}/wordprocessingml/2006/main"><w:body>{blocks}</w:body></w:document>"#
    );
    package("word/document.xml", "wordprocessingml.document", &[("word/document.xml", body)])
}

/// One sheet, named "Stock". A cell that reads as a number is one, and one that starts with `=` is a
/// formula with no result.
pub fn xlsx(rows: &[&[&str]]) -> Vec<u8> {
    xlsx_with(rows, None, "")
}

/// `hidden` is a row's number, and `merged` a range such as `A2:A3`, or nothing.
pub fn xlsx_with(rows: &[&[&str]], hidden: Option<u32>, merged: &str) -> Vec<u8> {
    let mut data = String::new();
    for (number, row) in (1..).zip(rows) {
        data += &format!(r#"<row r="{number}" hidden="{}">"#, u8::from(hidden == Some(number)));
        for (column, cell) in ('A'..).zip(*row) {
            data += &match cell.parse::<f64>() {
                Ok(_) => format!(r#"<c r="{column}{number}"><v>{cell}</v></c>"#),
                Err(_) if cell.starts_with('=') => {
                    format!(r#"<c r="{column}{number}"><f>{}</f><v/></c>"#, &cell[1..])
                }
                Err(_) => {
                    format!(r#"<c r="{column}{number}" t="inlineStr"><is><t>{cell}</t></is></c>"#)
                }
            };
        }
        data += "</row>";
    }
    let merges = format!(r#"<mergeCells><mergeCell ref="{merged}"/></mergeCells>"#);
    let merges = if merged.is_empty() { "" } else { &merges };
    let main = format!(r#"xmlns="{SCHEMAS}/spreadsheetml/2006/main""#);
    let book = format!(
        r#"<workbook {main} xmlns:r="{SCHEMAS}/officeDocument/2006/relationships"><sheets><sheet name="Stock" sheetId="1" r:id="r1"/></sheets></workbook>"#
    );
    let parts = [
        ("xl/workbook.xml", book),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")),
        (
            "xl/worksheets/sheet1.xml",
            format!("<worksheet {main}><sheetData>{data}</sheetData>{merges}</worksheet>"),
        ),
    ];
    package("xl/workbook.xml", "spreadsheetml.sheet", &parts)
}

/// One slide, from the XML of its paragraph's runs.
pub fn pptx(runs: &str) -> Vec<u8> {
    let spaces = format!(
        r#"xmlns:p="{SCHEMAS}/presentationml/2006/main" xmlns:a="{SCHEMAS}/drawingml/2006/main" xmlns:r="{SCHEMAS}/officeDocument/2006/relationships""#
    );
    let shapes =
        format!("<p:spTree><p:sp><p:txBody><a:p>{runs}</a:p></p:txBody></p:sp></p:spTree>");
    let parts = [
        (
            "ppt/presentation.xml",
            format!(
                r#"<p:presentation {spaces}><p:sldIdLst><p:sldId id="256" r:id="r1"/></p:sldIdLst></p:presentation>"#
            ),
        ),
        ("ppt/_rels/presentation.xml.rels", relation("slide", "slides/slide1.xml")),
        ("ppt/slides/slide1.xml", format!("<p:sld {spaces}><p:cSld>{shapes}</p:cSld></p:sld>")),
    ];
    package("ppt/presentation.xml", "presentationml.presentation", &parts)
}

/// `kind` is `text` or `spreadsheet`. The style `Up` raises.
pub fn open_document(kind: &str, body: &str) -> Vec<u8> {
    let space =
        |name| format!(r#"xmlns:{name}="urn:oasis:names:tc:opendocument:xmlns:{name}:1.0" "#);
    let spaces = ["office", "text", "table", "style"].map(space).concat();
    let styles = r#"<style:style style:name="Up" style:family="text"><style:text-properties style:text-position="super 58%"/></style:style>"#;
    let content = format!(
        "<office:document-content {spaces}><office:automatic-styles>{styles}</office:automatic-styles>\
         <office:body><office:{kind}>{body}</office:{kind}></office:body></office:document-content>"
    );
    let media = format!("application/vnd.oasis.opendocument.{kind}");
    let manifest = format!("<manifest:manifest {}/>", space("manifest"));
    archive(&[("mimetype", media), ("content.xml", content), ("META-INF/manifest.xml", manifest)])
}

/// The archive, with its first part said to unpack to 2 GiB.
pub fn inflated(mut archive: Vec<u8>) -> Vec<u8> {
    let entry = archive.windows(4).position(|bytes| bytes == b"PK\x01\x02").unwrap();
    archive[entry + 24..][..4].copy_from_slice(&(2u32 << 30).to_le_bytes());
    archive
}

fn relation(kind: &str, target: &str) -> String {
    format!(
        r#"<Relationships xmlns="{SCHEMAS}/package/2006/relationships"><Relationship Id="r1" Type="{SCHEMAS}/officeDocument/2006/relationships/{kind}" Target="{target}"/></Relationships>"#
    )
}

fn package(main: &str, kind: &str, parts: &[(&str, String)]) -> Vec<u8> {
    let types = format!(
        r#"<Types xmlns="{SCHEMAS}/package/2006/content-types"><Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/><Override PartName="/{main}" ContentType="application/vnd.openxmlformats-officedocument.{kind}.main+xml"/></Types>"#
    );
    let own = [("[Content_Types].xml", types), ("_rels/.rels", relation("officeDocument", main))];
    archive(&[&own, parts].concat())
}

fn archive(parts: &[(&str, String)]) -> Vec<u8> {
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in parts {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
