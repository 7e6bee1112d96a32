//! Where spans go, by the standard `OTEL_` variables. They are sent from a thread of their own, so
//! no collector can hold up a run.

use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::sync::{Arc, OnceLock};
use std::time::Duration;

use opentelemetry::trace::TracerProvider;
use opentelemetry::{InstrumentationScope, KeyValue};
use opentelemetry_otlp::{RetryPolicy, SpanExporter, WithExportConfig, WithHttpConfig};
use opentelemetry_sdk::Resource;
use opentelemetry_sdk::error::OTelSdkResult;
use opentelemetry_sdk::trace::{SdkTracer, SdkTracerProvider, SpanData};
use reqwest::blocking::Client;
use url::Url;

use crate::model::is_http;

const DEFAULT_COLLECTOR: &str = "http://localhost:4318";
/// How long the program waits at its end for the last spans to go out.
const FLUSH: Duration = Duration::from_secs(1);

/// Set once, if traces are on.
pub(super) static TRACING: OnceLock<Tracing> = OnceLock::new();

pub(super) struct Tracing {
    pub tracer: SdkTracer,
    pub captures_content: bool,
}

/// Sends the last spans when it is dropped.
pub(crate) struct Export {
    provider: SdkTracerProvider,
    has_lost_spans: Arc<AtomicBool>,
    warn: fn(&str),
}

/// The SDK tells nobody when an export fails.
#[derive(Debug)]
struct Watched {
    inner: SpanExporter,
    has_failed: Arc<AtomicBool>,
}

impl opentelemetry_sdk::trace::SpanExporter for Watched {
    async fn export(&self, batch: Vec<SpanData>) -> OTelSdkResult {
        self.inner.export(batch).await.inspect_err(|_| self.has_failed.store(true, Relaxed))
    }

    fn set_resource(&mut self, resource: &Resource) {
        self.inner.set_resource(resource);
    }
}

type Connect = fn(&Url) -> Result<Client, String>;

struct Variables<'a>(&'a BTreeMap<String, String>);

impl Export {
    /// A mistake in the variables is a warning, and leaves traces off.
    pub fn start(
        variables: &BTreeMap<String, String>,
        connect: Connect,
        warn: fn(&str),
    ) -> Option<Self> {
        let variables = Variables(variables);
        let exporter = variables.exporter(&variables.endpoint()?, connect);
        let exporter = exporter.map_err(|why| warn(&format!("traces are off: {why}"))).ok()?;
        let has_lost_spans = Arc::<AtomicBool>::default();
        let exporter = Watched { inner: exporter, has_failed: has_lost_spans.clone() };
        let provider = SdkTracerProvider::builder()
            .with_resource(variables.resource())
            .with_batch_exporter(exporter)
            .build();
        let scope = InstrumentationScope::builder("runner").with_version(env!("CARGO_PKG_VERSION"));
        let capture = "OTEL_INSTRUMENTATION_GENAI_CAPTURE_MESSAGE_CONTENT";
        TRACING.get_or_init(|| Tracing {
            tracer: provider.tracer_with_scope(scope.build()),
            captures_content: ["true", "span_only", "span_and_event"]
                .iter()
                .any(|word| variables.says(capture, word)),
        });
        Some(Self { provider, has_lost_spans, warn })
    }
}

impl Drop for Export {
    fn drop(&mut self) {
        if self.provider.shutdown_with_timeout(FLUSH).is_err() || self.has_lost_spans.load(Relaxed)
        {
            (self.warn)(
                "some spans did not reach the collector; check OTEL_EXPORTER_OTLP_ENDPOINT",
            );
        }
    }
}

impl Variables<'_> {
    fn get(&self, name: &str) -> Option<&str> {
        self.0.get(name).map(|value| value.trim()).filter(|value| !value.is_empty())
    }

    fn says(&self, name: &str, word: &str) -> bool {
        self.get(name)
            .is_some_and(|list| list.split(',').any(|item| item.trim().eq_ignore_ascii_case(word)))
    }

    /// The setting for traces, or else the one for every signal.
    fn otlp(&self, setting: &str) -> Option<&str> {
        self.get(&format!("OTEL_EXPORTER_OTLP_TRACES_{setting}"))
            .or(self.get(&format!("OTEL_EXPORTER_OTLP_{setting}")))
    }

    /// `None` if traces are off.
    fn endpoint(&self) -> Option<String> {
        let is_chosen = self.says("OTEL_TRACES_EXPORTER", "otlp");
        if self.says("OTEL_SDK_DISABLED", "true")
            || (self.get("OTEL_TRACES_EXPORTER").is_some() && !is_chosen)
        {
            return None;
        }
        let base =
            self.get("OTEL_EXPORTER_OTLP_ENDPOINT").or(is_chosen.then_some(DEFAULT_COLLECTOR));
        let whole = self.get("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT").map(str::to_owned);
        whole.or(base.map(|base| format!("{}/v1/traces", base.trim_end_matches('/'))))
    }

    /// The exporter reads the environment too, but not `.env`.
    fn exporter(&self, endpoint: &str, connect: Connect) -> Result<SpanExporter, String> {
        if let Some(protocol) =
            self.otlp("PROTOCOL").filter(|protocol| *protocol != "http/protobuf")
        {
            return Err(format!(
                "runner does not send {protocol}; set OTEL_EXPORTER_OTLP_PROTOCOL to http/protobuf"
            ));
        }
        let url = Url::parse(endpoint).ok().filter(is_http);
        let url = url.ok_or_else(|| {
            format!("OTEL_EXPORTER_OTLP_ENDPOINT must be an address such as {DEFAULT_COLLECTOR}")
        })?;
        let exporter = SpanExporter::builder()
            .with_http()
            .with_http_client(connect(&url)?)
            .with_endpoint(url)
            .with_headers(pairs(self.otlp("HEADERS")))
            .with_retry_policy(RetryPolicy::disabled());
        exporter.build().map_err(|error| error.to_string())
    }

    fn resource(&self) -> Resource {
        let mut attributes = pairs(self.get("OTEL_RESOURCE_ATTRIBUTES"));
        attributes
            .extend(self.get("OTEL_SERVICE_NAME").map(|name| ("service.name".into(), name.into())));
        let attributes = attributes.into_iter().map(|(key, value)| KeyValue::new(key, value));
        Resource::builder().with_service_name("runner").with_attributes(attributes).build()
    }
}

/// `a=1,b=2`, with the values percent-encoded.
fn pairs(list: Option<&str>) -> HashMap<String, String> {
    let pairs = list.unwrap_or_default().split(',').filter_map(|pair| pair.split_once('='));
    let decoded =
        |value| percent_encoding::percent_decode_str(value).decode_utf8_lossy().trim().to_owned();
    pairs.map(|(key, value)| (key.trim().to_owned(), decoded(value))).collect()
}
