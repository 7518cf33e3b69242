//! Calls that the server turns into tasks: the 2025-11-25 form, and the modern extension.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::Duration;

use http::StatusCode;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::time::{sleep, timeout};

use super::Progress;
use super::call::{Ongoing, already_begun};
use super::connection::Connection;
use super::reply::{malformed, tree};
use super::request::Request;
use crate::entry::Era;
use crate::error::{Code, Error, Result};
use crate::transport::{Fault, Reply, RpcError, quote};

const DEFAULT_POLL: Duration = Duration::from_secs(1);
const MIN_POLL: Duration = Duration::from_millis(50);
const CANCEL_TIMEOUT: Duration = Duration::from_secs(10);
/// Asking about a task is safe to repeat, and the task outlives a broken request.
const ATTEMPTS: u32 = 6;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
struct Task {
    task_id: Option<String>,
    status: Option<String>,
    status_message: Option<String>,
    #[serde(alias = "pollInterval")]
    poll_interval_ms: Option<f64>,
    input_requests: Option<Box<RawValue>>,
    result: Option<Box<RawValue>>,
    error: Option<Box<RawValue>>,
}

impl Task {
    fn read(json: &RawValue) -> Result<Self> {
        serde_json::from_str(json.get()).map_err(malformed)
    }
}

impl Connection {
    pub fn cancel_task(self: &Arc<Self>, task_id: &str) {
        let (connection, request) = (self.clone(), Request::new("tasks/cancel", json!({ "taskId": task_id })));
        self.cancel_with(async move {
            if let Ok(Err(fault)) = timeout(CANCEL_TIMEOUT, connection.request(&request, None)).await {
                connection.router.log.step(request.method, fault.error);
            }
        });
    }
}

impl Ongoing {
    pub async fn modern_task(&self, created: Reply) -> Result<Reply, Fault> {
        let task = Task::read(&created.json)?;
        self.follow_modern(self.adopt(&task)?, task).await
    }

    pub async fn legacy_task(&self, created: Reply) -> Result<Reply, Fault> {
        #[derive(Deserialize)]
        struct Created {
            task: Task,
        }
        // A server is free to do the work at once instead.
        let Ok(Created { task }) = serde_json::from_str(created.json.get()) else { return Ok(created) };
        self.follow_legacy(self.adopt(&task)?, task).await
    }

    /// Takes up a task that began on an earlier connection.
    pub async fn resume_task(&self, id: &str) -> Result<Reply, Fault> {
        self.connection.router.log.step("task", format!("Taking up task {id} again"));
        let known = self.ask("tasks/get", json!({ "taskId": id })).await.map_err(|fault| {
            Error::new(Code::OutcomeUnknown, "The connection ended during the task, and the new one cannot find it")
                .next_step(fault.error)
        })?;
        let task = Task::read(&known.json)?;
        match self.connection.terms().dialect.era {
            Era::Modern => self.follow_modern(id, task).await,
            Era::Legacy => self.follow_legacy(id, task).await,
        }
    }

    async fn follow_modern(&self, id: &str, mut task: Task) -> Result<Reply, Fault> {
        let (mut answered, mut polls) = (HashSet::new(), 0);
        loop {
            match (task.status.as_deref(), task.result.take()) {
                (Some("completed"), Some(json)) => return Ok(Reply::new(json)),
                // The reply that creates a task may leave its outcome to the first poll.
                (Some("completed" | "failed"), _) if polls == 0 => {}
                (Some("completed"), None) => return Err(malformed("a completed task has no result").into()),
                (Some("failed" | "cancelled"), _) => return Err(self.failure(&task)),
                (Some("input_required"), _) => self.update(id, &task, &mut answered).await?,
                _ => {}
            }
            task = self.poll(id, &task, polls).await?;
            polls += 1;
        }
    }

    /// `tasks/result` waits for the outcome and carries the task's questions. Polling beside it shows signs of life.
    async fn follow_legacy(&self, id: &str, mut task: Task) -> Result<Reply, Fault> {
        let follow = async {
            for polls in 0.. {
                let Ok(polled) = self.poll(id, &task, polls).await else { break };
                task = polled;
            }
            std::future::pending().await
        };
        tokio::select! {
            outcome = self.ask("tasks/result", json!({ "taskId": id })) => outcome,
            never = follow => never,
        }
    }

    fn adopt(&self, task: &Task) -> Result<&str> {
        let id = task.task_id.clone().ok_or_else(|| malformed("a task has no id"))?;
        self.connection.router.log.step("task", format!("The call goes on as task {id}"));
        self.call.caller.became_task();
        Ok(self.call.task_id.get_or_init(|| id))
    }

    async fn poll(&self, id: &str, last: &Task, polls: u32) -> Result<Task, Fault> {
        let asked_for = last.poll_interval_ms.and_then(|millis| Duration::try_from_secs_f64(millis / 1000.0).ok());
        if polls > 0 || last.status.as_deref() == Some("working") {
            self.call.budget.renew();
            sleep(asked_for.unwrap_or(DEFAULT_POLL).min(self.call.budget.heartbeat()).max(MIN_POLL)).await;
        }
        let task = Task::read(&self.ask("tasks/get", json!({ "taskId": id })).await?.json)?;
        if let Some(message) = task.status_message.as_ref().filter(|_| task.status_message != last.status_message) {
            let message = Some(quote(message, &self.connection.router.log));
            self.call.caller.progress(Progress { progress: f64::from(polls + 1), total: None, message });
        }
        Ok(task)
    }

    /// A task repeats a question until it has taken the answer in, so each key is answered once.
    async fn update(&self, id: &str, task: &Task, answered: &mut HashSet<String>) -> Result<(), Fault> {
        let requests = task.input_requests.as_deref().map(tree).transpose()?.unwrap_or_default();
        let fresh: Vec<_> =
            requests.as_object().into_iter().flatten().filter(|(key, _)| answered.insert((*key).clone())).collect();
        if !fresh.is_empty() {
            let responses = self.connection.gather(&self.call, fresh).await?;
            self.ask("tasks/update", json!({ "taskId": id, "inputResponses": responses })).await?;
        }
        Ok(())
    }

    async fn ask(&self, method: &str, params: Value) -> Result<Reply, Fault> {
        let request = Request::new(method, params);
        let mut attempt = 1;
        loop {
            match self.send(&request).await.map_err(already_begun) {
                Err(fault) if attempt < ATTEMPTS && self.may_pass(&fault) => sleep(DEFAULT_POLL * attempt).await,
                other => return other,
            }
            attempt += 1;
        }
    }

    fn may_pass(&self, fault: &Fault) -> bool {
        let busy = fault.status.is_some_and(|it| it.is_server_error() || it == StatusCode::TOO_MANY_REQUESTS);
        let outage = busy || fault.error.code == Code::OutcomeUnknown;
        outage && self.connection.router.cause_of_closing().is_none()
    }

    fn failure(&self, task: &Task) -> Fault {
        let log = &self.connection.router.log;
        if let Some(error) = &task.error {
            return Fault::from_rpc(RpcError::read(error), log);
        }
        let status = task.status.as_deref().unwrap_or_default();
        let error = Error::new(Code::RpcError, format!("The server's task ended as {status}"));
        match &task.status_message {
            Some(message) => error.next_step(quote(message, log)).into(),
            None => error.into(),
        }
    }
}
