//! When traces are sent, and that a collector cannot harm a run. `outside::otlp` reads the spans.

use crate::support::*;

const CAPTURE: &str = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT";

fn traced(collector: Response) -> Test {
    Test::new(ONE_AGENT)
        .model(|_| text("private reply"))
        .route("/v1/traces", collector)
        .env("OTEL_EXPORTER_OTLP_ENDPOINT", "SERVER/")
}

fn exports(ran: &Ran) -> Vec<&Request> {
    ran.others.iter().filter(|request| request.path == "/v1/traces").collect()
}

/// Protobuf keeps text as it is.
fn exported(ran: &Ran) -> String {
    exports(ran).iter().map(|request| String::from_utf8_lossy(&request.bytes)).collect()
}

#[test]
fn message_text_is_sent_only_if_asked_for() {
    let test = traced(raw(200, ""));
    let spans = exported(&test.run().exit(0).never_shows("warning"));
    assert!(spans.contains("chat scripted") && spans.contains("invoke_agent A"), "{spans}");
    assert!(["private", "Hello", "Be brief"].iter().all(|text| !spans.contains(text)), "{spans}");

    let spans = exported(&test.then([error(401, "private refusal")]).run().exit(4));
    assert!(spans.contains("server_failed") && !spans.contains("private"), "{spans}");

    let spans = exported(&test.env(CAPTURE, "true").run().exit(0));
    assert!(["private", "Hello", "Be brief"].iter().all(|text| spans.contains(text)), "{spans}");
}

#[test]
fn the_standard_variables_are_read_from_dotenv_too() {
    let test = Test::new(ONE_AGENT).model(|_| text("ok")).route("/v1/traces", raw(200, ""));
    let dotenv = format!(
        "OTEL_EXPORTER_OTLP_TRACES_ENDPOINT={}\nOTEL_EXPORTER_OTLP_HEADERS=x-key=a%20b\nOTEL_SERVICE_NAME=my-service\n",
        test.server.url("/v1/traces")
    );
    test.write(".env", &dotenv);
    let ran = test.run().exit(0);
    assert!(exports(&ran)[0].headers["x-key"] == "a b" && exported(&ran).contains("my-service"));
    for off in
        ["OTEL_SDK_DISABLED=TRUE", "OTEL_TRACES_EXPORTER=none", "OTEL_TRACES_SAMPLER=always_off"]
    {
        let (name, value) = off.split_once('=').unwrap();
        assert!(exports(&traced(raw(200, "")).env(name, value).run().exit(0)).is_empty(), "{off}");
    }
}

#[test]
fn a_collector_that_fails_or_hangs_costs_only_a_warning() {
    for collector in [raw(503, ""), silence(), raw(200, "junk").cut()] {
        traced(collector)
            .run()
            .exit(0)
            .stdout("private reply\n")
            .stderr_has("did not reach the collector");
    }
    for (name, value) in
        [("OTEL_EXPORTER_OTLP_PROTOCOL", "grpc"), ("OTEL_EXPORTER_OTLP_ENDPOINT", "nowhere")]
    {
        traced(raw(200, ""))
            .env(name, value)
            .run()
            .exit(0)
            .stderr_has("traces are off")
            .stderr_has(name);
    }
}
