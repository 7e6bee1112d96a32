//! The team as one MCP tool on stdio.

use std::sync::Arc;

use rmcp::model::{
    CallToolRequestParams, CallToolResponse, CallToolResult, ContentBlock, Implementation,
    ListToolsResult, PaginatedRequestParams, ProgressNotificationParam, ServerCapabilities,
    ServerConfig, Tool,
};
use rmcp::service::{RequestContext, RoleServer};
use rmcp::{ErrorData, ServerHandler, ServiceExt};
use serde_json::{Map, Value, json};

use super::ending::{Ending, OpenQuestion};
use super::order::{NewTask, Order, Work};
use super::running::Update;
use super::{MAX_REQUEST, TOO_LARGE, Team};
use crate::host::{Status, Stop};
use crate::report::answer_text;
use crate::text::json::text_of;
use crate::text::names;

/// Returns when the client closes its end, or at the team's shutdown.
pub(crate) async fn serve(team: Arc<Team>) -> Result<(), Stop> {
    if team.workflow.inputs.schemas().contains_key("task") {
        return Err(Stop::Invalid(
            "an input named `task` would hide the tool's own task; rename it".into(),
        ));
    }
    let mut parameters = team.workflow.parameters();
    parameters["properties"]["task"]["description"] = "What the team is to do.".into();
    let tool = Tool::new(
        names::acceptable(&team.workflow.name),
        team.description(),
        parameters.as_object().cloned().unwrap_or_default(),
    );
    let failed =
        |why: &dyn std::fmt::Display| Stop::Local(format!("the MCP client is gone: {why}"));
    let session = async {
        let server = Server { team: team.clone(), tool }.serve(rmcp::transport::stdio());
        server
            .await
            .map_err(|error| failed(&error))?
            .waiting()
            .await
            .map_err(|error| failed(&error))
    };
    let ended = team.shutdown.run_until_cancelled(session).await;
    team.close().await;
    ended.ok_or(Stop::Interrupted)?.map(drop)
}

struct Server {
    team: Arc<Team>,
    tool: Tool,
}

impl ServerHandler for Server {
    fn get_info(&self) -> ServerConfig {
        ServerConfig::new(ServerCapabilities::builder().enable_tools().build())
            .with_server_info(Implementation::new("runner", env!("CARGO_PKG_VERSION")))
    }

    async fn list_tools(
        &self,
        _: Option<PaginatedRequestParams>,
        _: RequestContext<RoleServer>,
    ) -> Result<ListToolsResult, ErrorData> {
        Ok(ListToolsResult::with_all_items(vec![self.tool.clone()]))
    }

    async fn call_tool(
        &self,
        request: CallToolRequestParams,
        context: RequestContext<RoleServer>,
    ) -> Result<CallToolResponse, ErrorData> {
        if request.name != self.tool.name {
            let why = format!("there is no such tool; the only one is `{}`", self.tool.name);
            return Err(ErrorData::invalid_params(why, None));
        }
        let call = self.call(request.arguments.unwrap_or_default(), &context);
        let ended = context.ct.run_until_cancelled(call).await;
        Ok(CallToolResponse::Complete(
            match ended.unwrap_or(Err("the call was cancelled".into())) {
                Ok(ending) => result(*ending),
                Err(why) => CallToolResult::error(vec![ContentBlock::text(why)]),
            },
        ))
    }
}

impl Server {
    async fn call(
        &self,
        arguments: Map<String, Value>,
        context: &RequestContext<RoleServer>,
    ) -> Result<Box<Ending>, String> {
        let trace_parent = context.meta.get_traceparent().map(str::to_owned);
        let order = Order { id: crate::run::fresh_id(), work: work_in(arguments)?, trace_parent };
        let (mut running, mut progress) = (self.team.start(order)?, 0.0);
        loop {
            let text = match running.next_or_heartbeat().await {
                Update::Ended(ending) => return Ok(ending),
                Update::Progress(text) => text,
            };
            if let Some(token) = context.meta.get_progress_token() {
                progress += 1.0;
                let notification =
                    ProgressNotificationParam::new(token, progress).with_message(text);
                let _ = context.peer.notify_progress(notification).await;
            }
        }
    }
}

fn work_in(mut inputs: Map<String, Value>) -> Result<Work, String> {
    if json!(inputs).to_string().len() > MAX_REQUEST {
        return Err(TOO_LARGE.into());
    }
    // Models write null for an argument that they mean to leave out.
    inputs.retain(|_, value| !value.is_null());
    let text = match inputs.shift_remove("task") {
        Some(Value::String(text)) => Some(text).filter(|text| !text.trim().is_empty()),
        Some(_) => return Err("`task` must be text".into()),
        None => None,
    };
    Ok(Work::Task(Box::new(NewTask { text, inputs, ..NewTask::default() })))
}

/// Only exit 0 is a success. The remarks come first, since a model may read no further.
fn result(ending: Ending) -> CallToolResult {
    // The client has chosen the current folder, and its user may not know which.
    let journal = std::path::absolute(text_of(&ending.summary["journal"])).unwrap_or_default();
    let remarks = match &ending.question {
        Some(OpenQuestion { text: question, .. }) => Some(format!(
            "The run stopped at a question (exit 6), which a tool call cannot answer:\n{question}\n\n\
             A person can go on with `runner resume` and this journal: {}\n\
             `runner serve --yes` approves every plan and tool.",
            journal.display()
        )),
        None => ending.remarks(),
    };
    let answer = Some(answer_text(&ending.outcome.answer).trim_end().to_owned());
    let texts = remarks.into_iter().chain(answer.filter(|answer| !answer.is_empty()));
    let mut result = CallToolResult::success(texts.map(ContentBlock::text).collect());
    result.is_error = Some(ending.outcome.status != Status::Answered);
    result.structured_content = Some(ending.summary);
    result
}
