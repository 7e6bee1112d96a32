//! The smallest PDF, docx and xlsx files that hold a given text.

use std::io::{Cursor, Write};

use zip::write::{SimpleFileOptions, ZipWriter};

const SCHEMAS: &str = "http://schemas.openxmlformats.org";

/// The codes 1 to 6 draw 一二三四五六.
const KANJI: &str = "<< /Differences [1 /uni4E00 /uni4E8C /uni4E09 /uni56DB /uni4E94 /uni516D] >>";

/// A page for each text. An empty one stands for a scan.
pub fn pdf(pages: &[&str]) -> Vec<u8> {
    let kids: String = (0..pages.len()).map(|page| format!("{} 0 R ", 4 + 2 * page)).collect();
    let mut objects = vec![
        "<< /Type /Catalog /Pages 2 0 R >>".to_owned(),
        format!("<< /Type /Pages /Kids [{kids}] /Count {} >>", pages.len()),
        format!("<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding {KANJI} >>"),
    ];
    for text in pages {
        let content = format!("BT /F1 12 Tf 72 400 Td ({text}) Tj ET");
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
    let body = format!(
        r#"<w:document xmlns:w="{SCHEMAS}/wordprocessingml/2006/main"><w:body><w:p><w:r><w:t>{text}</w:t></w:r></w:p></w:body></w:document>"#
    );
    package("word/document.xml", "wordprocessingml.document", &[("word/document.xml", body)])
}

/// One sheet, named "Stock". A cell that reads as a number is one.
pub fn xlsx(rows: &[&[&str]]) -> Vec<u8> {
    let mut data = String::new();
    for (number, row) in (1..).zip(rows) {
        data += &format!(r#"<row r="{number}">"#);
        for (column, cell) in ('A'..).zip(*row) {
            data += &match cell.parse::<f64>() {
                Ok(_) => format!(r#"<c r="{column}{number}"><v>{cell}</v></c>"#),
                Err(_) => {
                    format!(r#"<c r="{column}{number}" t="inlineStr"><is><t>{cell}</t></is></c>"#)
                }
            };
        }
        data += "</row>";
    }
    let main = format!(r#"xmlns="{SCHEMAS}/spreadsheetml/2006/main""#);
    let book = format!(
        r#"<workbook {main} xmlns:r="{SCHEMAS}/officeDocument/2006/relationships"><sheets><sheet name="Stock" sheetId="1" r:id="r1"/></sheets></workbook>"#
    );
    let parts = [
        ("xl/workbook.xml", book),
        ("xl/_rels/workbook.xml.rels", relation("worksheet", "worksheets/sheet1.xml")),
        (
            "xl/worksheets/sheet1.xml",
            format!("<worksheet {main}><sheetData>{data}</sheetData></worksheet>"),
        ),
    ];
    package("xl/workbook.xml", "spreadsheetml.sheet", &parts)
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
    let mut archive = ZipWriter::new(Cursor::new(Vec::new()));
    for (name, content) in own.iter().chain(parts) {
        archive.start_file(*name, SimpleFileOptions::default()).unwrap();
        archive.write_all(content.as_bytes()).unwrap();
    }
    archive.finish().unwrap().into_inner()
}
