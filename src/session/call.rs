//! From a caller's request to its final result, through input rounds and tasks, within a budget.

use std::sync::{Arc, OnceLock};
use std::time::Duration;

use http::StatusCode;
use serde::Deserialize;
use serde_json::value::RawValue;
use serde_json::{Value, json};
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;

use super::budget::Budget;
use super::calls::Call;
use super::connection::Connection;
use super::headers::Mirror;
use super::reply::{check_depth, malformed, tree};
use super::request::Request;
use super::{Caller, ToolCall};
use crate::entry::Era;
use crate::error::{Code, Error, Result};
use crate::transport::{Fault, Reply, RpcError, quote};

const MAX_INPUT_ROUNDS: u32 = 32;
/// Each round in which the server asked for nothing waits this much longer than the last.
const IDLE_ROUND_DELAY: Duration = Duration::from_millis(50);

/// A call for as long as its caller waits.
pub struct Ongoing {
    pub connection: Arc<Connection>,
    pub call: Arc<Call>,
    answered: bool,
}

impl Drop for Ongoing {
    fn drop(&mut self) {
        self.connection.router.calls.lock().end(&self.call, self.answered);
        self.call.ended.cancel();
        if let Some(task_id) = self.call.task_id.get().filter(|_| !self.answered) {
            self.connection.cancel_task(task_id);
        }
    }
}

impl Connection {
    /// `None` if the call must be kept apart from the workspace whose root this connection knows.
    pub fn begin(self: &Arc<Self>, caller: &Arc<dyn Caller>, timeout: Duration, shared: bool) -> Option<Ongoing> {
        let mut calls = self.router.calls.lock();
        if shared && !calls.serves(caller.workspace()) {
            return None;
        }
        let call = Arc::new(Call {
            id: self.next_id(),
            caller: caller.clone(),
            budget: Budget::new(timeout),
            task_id: OnceLock::new(),
            ended: CancellationToken::new(),
        });
        calls.begin(call.clone());
        Some(Ongoing { connection: self.clone(), call, answered: false })
    }
}

impl Ongoing {
    pub async fn call_tool(mut self, tool: &ToolCall<'_>) -> Result<Box<RawValue>> {
        let terms = self.connection.terms();
        let mut request = Request { method: "tools/call", arguments: Some(tool.arguments), ..Request::default() };
        request.params.insert("name".to_owned(), tool.name.into());
        if terms.is_modern_http() {
            request.mirrored = Mirror::of(tool.definition).unwrap_or_default().headers(tool.arguments);
        }
        if terms.dialect.era == Era::Legacy && terms.offers(&["tasks"]) && requires_task(tool.definition) {
            request.params.insert("task".to_owned(), json!({}));
        }
        if let Some(id) = tool.task_id.get() {
            self.call.task_id.get_or_init(|| id.clone());
        }
        let ended = self.run(request).await;
        if let Some(id) = self.call.task_id.get() {
            tool.task_id.get_or_init(|| id.clone());
        }
        ended.map_err(|fault| {
            if hides_the_outcome(&fault) {
                return fault.error.next_step("The outcome is unknown: check whether it ran before calling it again");
            }
            fault.error
        })
    }

    pub async fn run(&mut self, request: Request<'_>) -> Result<Box<RawValue>, Fault> {
        let ended = tokio::select! {
            biased;
            ended = self.complete(request) => ended,
            spent = self.call.budget.spent() => Err(spent.into()),
        };
        // Only a result or an error from the server shows that it is done with the call.
        self.answered = ended.as_ref().err().is_none_or(|it| it.rpc.is_some() || it.error.code == Code::NetworkError);
        let log = &self.connection.router.log;
        let reply = ended.map_err(|fault| Fault { error: log.redact_error(fault.error), ..fault })?;
        check_depth(&reply.outline)?;
        if !reply.json.get().starts_with('{') {
            return Err(malformed("its result is not an object").into());
        }
        Ok(reply.json)
    }

    async fn complete(&self, mut request: Request<'_>) -> Result<Reply, Fault> {
        if let Some(id) = self.call.task_id.get() {
            return Box::pin(self.resume_task(id)).await;
        }
        let mut reply = match self.send(&request).await {
            Err(fault) if fault.rpc.is_some() => Box::pin(self.recover(&mut request, fault)).await?,
            other => other?,
        };
        if self.connection.terms().dialect.era == Era::Legacy {
            return if request.params.contains_key("task") {
                Box::pin(self.legacy_task(reply)).await
            } else {
                Ok(reply)
            };
        }
        for round in 0..=MAX_INPUT_ROUNDS {
            reply = match reply.outline.result_type.as_deref() {
                None | Some("complete") => return Ok(reply),
                Some("task") => return Box::pin(self.modern_task(reply)).await,
                Some("input_required") if round == MAX_INPUT_ROUNDS => break,
                Some("input_required") => Box::pin(self.supply_input(&request, &reply, round)).await?,
                Some(other) => {
                    let other = quote(other, &self.connection.router.log);
                    return Err(malformed(format!("its resultType is \"{other}\"")).into());
                }
            };
        }
        let cause = format!("The server still asked for input after {MAX_INPUT_ROUNDS} rounds");
        Err(Error::new(Code::LimitExceeded, cause).next_step("Report this to the server's authors").into())
    }

    pub async fn send(&self, request: &Request<'_>) -> Result<Reply, Fault> {
        self.connection.request(request, Some(self.call.id)).await
    }

    /// Two refusals come before the request runs and can be mended, so it is sent once more.
    async fn recover(&self, request: &mut Request<'_>, fault: Fault) -> Result<Reply, Fault> {
        match (fault.rpc.as_deref(), request.arguments) {
            (Some(rpc), Some(arguments))
                if rpc.code == RpcError::HEADER_MISMATCH && self.connection.terms().is_modern_http() =>
            {
                (self.connection.router.on_list_changed)();
                let name = request.params.get("name").and_then(Value::as_str).unwrap_or_default();
                let Some(definition) = self.connection.current_definition(name).await? else { return Err(fault) };
                request.mirrored = Mirror::of(&definition).unwrap_or_default().headers(arguments);
            }
            (Some(rpc), _) if rpc.code == RpcError::URL_ELICITATION_REQUIRED => {
                let Some(pages) = rpc.data["elicitations"].as_array().filter(|it| !it.is_empty()) else {
                    return Err(fault);
                };
                let _pause = self.call.budget.pause();
                for page in pages {
                    let answer = self.connection.consult(Some(&self.call), "elicitation/create", page).await;
                    if !answer.is_ok_and(|answer| answer["action"] == "accept") {
                        return Err(fault);
                    }
                }
            }
            _ => return Err(fault),
        }
        self.send(request).await
    }

    async fn supply_input(&self, original: &Request<'_>, reply: &Reply, round: u32) -> Result<Reply, Fault> {
        let asked = tree(&reply.json)?;
        let mut retry = original.clone();
        if let Some(state) = asked.get("requestState").filter(|state| !state.is_null()) {
            retry.params.insert("requestState".to_owned(), state.clone());
        }
        match asked["inputRequests"].as_object().filter(|requests| !requests.is_empty()) {
            Some(requests) => {
                let responses = self.connection.gather(&self.call, requests).await?;
                retry.params.insert("inputResponses".to_owned(), responses.into());
            }
            None => sleep(IDLE_ROUND_DELAY * round).await,
        }
        self.send(&retry).await.map_err(already_begun)
    }
}

/// A later request of a call that failed to go out must not make the whole call look as if it never ran.
pub fn already_begun(mut fault: Fault) -> Fault {
    if matches!(fault.error.code, Code::NetworkError | Code::SessionExpired) {
        fault.error.code = Code::OutcomeUnknown;
    }
    fault
}

/// Whether the tool may have run, although all that we have is this failure.
fn hides_the_outcome(fault: &Fault) -> bool {
    matches!(fault.error.code, Code::OutcomeUnknown | Code::ParseError | Code::LimitExceeded)
        || fault.status == Some(StatusCode::INTERNAL_SERVER_ERROR)
}

fn requires_task(definition: &RawValue) -> bool {
    #[derive(Deserialize)]
    struct Tool {
        execution: Value,
    }
    serde_json::from_str::<Tool>(definition.get()).is_ok_and(|tool| tool.execution["taskSupport"] == "required")
}
