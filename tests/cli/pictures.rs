//! Pictures that go with a task, and those that tools give.

use std::io::Cursor;

use base64::prelude::{BASE64_STANDARD, Engine};
use image::{ImageFormat, Rgb, RgbImage};

use crate::support::*;

fn picture(red: u8, format: ImageFormat) -> Vec<u8> {
    let mut bytes = Cursor::new(Vec::new());
    RgbImage::from_pixel(4, 3, Rgb([red, 0, 0])).write_to(&mut bytes, format).unwrap();
    bytes.into_inner()
}

fn png(red: u8) -> Vec<u8> {
    picture(red, ImageFormat::Png)
}

/// How red each picture in the request is. All must be PNG, and come from the user.
fn reds(request: &Request) -> Vec<u8> {
    let from_user = request.messages().iter().filter(|message| message["role"] == "user");
    let parts = from_user.filter_map(|message| message["content"].as_array()).flatten();
    let red = |url: &str| {
        let bytes = BASE64_STANDARD.decode(url.strip_prefix("data:image/png;base64,").unwrap());
        let read = image::load_from_memory_with_format(&bytes.unwrap(), ImageFormat::Png);
        read.unwrap().to_rgb8()[(0, 0)][0]
    };
    parts.filter_map(|part| part["image_url"]["url"].as_str()).map(red).collect()
}

#[test]
fn a_picture_is_stored_once_and_outlives_its_file() {
    let yaml = "task: Look.\nattach: a.png\nagents: {A: {}}
flow: {steps: [{agent: A}, {agent: A, attach: []}, {agent: A, each: [a.png, b.webp], attach: '{{ item }}'}]}";
    let test = Test::new(yaml).file("a.png", png(1)).file("b.webp", picture(2, ImageFormat::WebP));
    let test = test.file("c", picture(3, ImageFormat::Bmp)).model(|_| text("Red."));
    let ran = test.run_with(&["--attach", "c"]).exit(0);
    assert_eq!(Vec::from_iter(ran.chats.iter().map(reds)), [vec![1, 3], vec![], vec![1], vec![2]]);
    assert_eq!(test.read(JOURNAL).matches(&BASE64_STANDARD.encode(png(1))).count(), 1);

    for file in ["a.png", "b.webp", "c"] {
        std::fs::remove_file(test.path(file)).unwrap();
    }
    test.runner(&["test", JOURNAL]).exit(0).requests(0);
    let again = test.runner(&["rerun", JOURNAL, "--task", "Look again.", "--yes"]).exit(0);
    assert_eq!(reds(&again.chats[0]), [1, 3]);
}

#[test]
fn a_resumed_run_sends_the_recorded_picture() {
    let test = Test::new(ONE_AGENT).file("a.png", png(7));
    test.then([error(400, "Model does not support images")]);
    test.run_with(&["--attach", "a.png"]).exit(4).stderr_has("does not support images").calls(1);
    test.write("a.png", png(8));
    let resumed = test.then([text("Red.")]).runner(&["resume", JOURNAL, "--yes"]).exit(0);
    assert_eq!(reds(&resumed.chats[0]), [7]);
}

#[test]
fn a_model_that_cannot_see_is_not_asked() {
    let test = Test::new(&format!("{ONE_AGENT}models: {{blind: {{vision: false}}}}"))
        .file("a.png", png(1));
    test.run_with(&["--attach", "a.png"]).exit(2).stderr_has("`vision: false`").calls(0);
}

#[test]
fn a_bad_picture_is_named_before_any_call() {
    let mut huge = picture(0, ImageFormat::Gif);
    huge[6..10].fill(0xff);
    let test = Test::new(ONE_AGENT).file("notes.png", "text").file("huge.gif", huge);
    let test = test.file("cut.png", &png(1)[..20]).file("long.png", vec![0; 21 << 20]);
    for (file, why) in [
        ("notes.png", "it is not a PNG"),
        ("huge.gif", "50 million pixels"),
        ("cut.png", "it is damaged"),
        ("long.png", "20 MiB"),
        ("gone.png", "cannot read `gone.png`"),
    ] {
        test.run_with(&["--attach", file]).exit(2).stderr_has(file).stderr_has(why).calls(0);
    }
}

#[test]
fn a_tools_picture_reaches_only_a_model_that_sees() {
    let camera = Server::start(|request| {
        let result = match request.body["method"].as_str() {
            _ if request.path == "/photo" => {
                return raw(200, png(3)).header("Content-Type", "image/png");
            }
            _ if request.body["id"].is_null() => {
                return raw(if request.method == "POST" { 202 } else { 405 }, "");
            }
            Some("initialize") => {
                json!({"protocolVersion": "2024-11-05", "capabilities": {"tools": {}},
                "serverInfo": {"name": "camera", "version": "1"}})
            }
            Some("tools/list") => json!({"tools": [{"name": "snap", "inputSchema": {}}]}),
            _ => {
                json!({"content": [{"type": "image", "mimeType": "image/png", "data": BASE64_STANDARD.encode(png(2))}]})
            }
        };
        let message = json!({"jsonrpc": "2.0", "id": request.body["id"], "result": result});
        raw(200, message.to_string()).header("Content-Type", "application/json")
    });
    let workflow = json!({"task": "Look.", "models": {"default": {"vision": true}},
        "mcp_servers": {"camera": {"url": camera.url("/mcp")}},
        "tools": {"open": {"read_file": {"path": "a.png"}}, "get": {"http": {"url": camera.url("/photo")}}},
        "agents": {"A": {"tools": ["open", "camera", "get"]}}, "flow": {"agent": "A"}});
    let test = Test::new(&workflow.to_string()).file("a.png", png(1));
    let script =
        || [calls(&["open", "camera_snap", "get"].map(|tool| (tool, json!({})))), text("Red.")];

    let ran = test.then(script()).run().exit(0);
    assert_eq!(reds(&ran.chats[1]), [1, 2, 3], "{ran}");
    let ran = test.then(script()).run_with(&["--set", "models.default.vision=false"]);
    let ran =
        ran.sent(1, "[not shown: image, image/png]").sent(1, "only a model with `vision: true`");
    assert!(reds(&ran.stderr_has("part of what `snap` gave was left out").chats[1]).is_empty());
}
