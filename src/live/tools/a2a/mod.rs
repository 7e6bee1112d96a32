//! A remote agent's turn, as an A2A 1.0 task.

pub(crate) mod protojson;
mod reply;
mod rpc;

use std::cell::RefCell;
use std::collections::HashMap;
use std::time::Duration;

use a2a::{
    CancelTaskRequest, GetTaskRequest, Message, Part, Role, SendMessageConfiguration,
    SendMessageRequest, SendMessageResponse, Task, methods,
};
use tokio::time::{sleep, timeout};

use super::{GOODBYE, http};
use crate::host::{RemoteCall, RemoteReply, ToolError};
use crate::live::Vault;
use crate::live::http::Clients;
use rpc::Rpc;

const FIRST_POLL: Duration = Duration::from_millis(10);
const LONGEST_POLL: Duration = Duration::from_secs(1);
/// A task goes on at the agent although one look at it fails.
const FAILED_POLLS: u8 = 4;

/// The tasks that are at work, by their ids.
#[derive(Default)]
pub(super) struct Tasks(RefCell<HashMap<String, Rpc>>);

impl Tasks {
    pub async fn send(
        &self,
        call: &RemoteCall,
        clients: &Clients,
        vault: &Vault,
    ) -> Result<RemoteReply, ToolError> {
        let client = clients.for_url(&call.url).map_err(ToolError::not_run)?;
        let headers = http::headers(&call.headers, vault).map_err(ToolError::not_run)?;
        let rpc = Rpc::discover(client, &call.url, headers).await.map_err(ToolError::not_run)?;
        let message = Message {
            context_id: call.context_id.clone(),
            task_id: call.task_id.clone(),
            ..Message::new(Role::User, vec![Part::text(&call.text)])
        };
        // A new task's id is wanted at once, to cancel it by. An old one's state may at first
        // still be the question that this answers.
        let configuration = Some(SendMessageConfiguration {
            return_immediately: Some(call.task_id.is_none()),
            accepted_output_modes: None,
            task_push_notification_config: None,
            history_length: None,
        });
        let request =
            SendMessageRequest { message, configuration, metadata: None, tenant: rpc.tenant() };
        if let Some(id) = &call.task_id {
            self.open(id, &rpc);
        }
        let (id, reply) = match rpc.call(methods::SEND_MESSAGE, &request).await? {
            SendMessageResponse::Message(message) => {
                (call.task_id.clone(), reply::of_message(&message))
            }
            SendMessageResponse::Task(task) => {
                self.open(&task.id, &rpc);
                (Some(task.id.clone()), follow(&rpc, task).await?)
            }
        };
        if let Some(id) = &id {
            self.0.borrow_mut().remove(id);
        }
        Ok(reply)
    }

    fn open(&self, id: &str, rpc: &Rpc) {
        self.0.borrow_mut().insert(id.to_owned(), rpc.clone());
    }

    /// Nobody is left to read what they come to.
    pub async fn cancel_all(&self) {
        let cancels = self.0.take().into_iter().map(async |(id, rpc)| {
            let request = CancelTaskRequest { id, metadata: None, tenant: rpc.tenant() };
            timeout(GOODBYE, rpc.call::<Task>(methods::CANCEL_TASK, &request)).await
        });
        futures::future::join_all(cancels).await;
    }
}

async fn follow(rpc: &Rpc, mut task: Task) -> Result<RemoteReply, ToolError> {
    let request =
        GetTaskRequest { id: task.id.clone(), history_length: None, tenant: rpc.tenant() };
    let (mut wait, mut failures) = (FIRST_POLL, 0);
    loop {
        if let Some(reply) = reply::of_task(&task) {
            return Ok(reply);
        }
        sleep(wait).await;
        wait = LONGEST_POLL.min(wait * 2);
        match rpc.call(methods::GET_TASK, &request).await {
            Ok(newer) => (task, failures) = (newer, 0),
            Err(_) if failures < FAILED_POLLS => failures += 1,
            Err(error) => return Err(ToolError::broke_off(error)),
        }
    }
}
