//! Takes each incoming message to whoever waits for it.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use parking_lot::Mutex;
use serde::Deserialize;
use serde_json::Value;
use serde_json::value::RawValue;
use tokio::sync::{Notify, mpsc, oneshot};
use tokio_util::sync::CancellationToken;

use super::Progress;
use super::calls::{Call, Calls};
use crate::error::{Code, Error, Result};
use crate::log::Log;
use crate::transport::{Inbox, Message, Outcome, RpcError, Tasks, quote};

const MAX_QUEUED_QUESTIONS: usize = 1024;
/// A question is parsed into a tree, which takes many times the size of its text.
pub const MAX_QUESTION_BYTES: usize = 16 << 20;

/// A legacy server's request to us.
pub struct Question {
    pub id: Box<RawValue>,
    pub method: String,
    pub params: Value,
    /// Both are settled on arrival, while the calls that could have caused it are still the same.
    pub suspects: Vec<Arc<Call>>,
    pub root: Option<PathBuf>,
    pub withdrawn: CancellationToken,
}

pub struct Router {
    pub calls: Mutex<Calls>,
    pub tasks: Tasks,
    pub log: Log,
    pub on_list_changed: Arc<dyn Fn() + Send + Sync>,
    /// Fires when the server has begun to send list changes.
    pub subscribed: Notify,
    pending: Mutex<HashMap<u64, oneshot::Sender<Outcome>>>,
    questions: mpsc::Sender<Question>,
    open_questions: Mutex<HashMap<String, CancellationToken>>,
    cause_of_closing: OnceLock<Error>,
}

impl Router {
    pub fn new(
        root: Option<PathBuf>,
        log: Log,
        on_list_changed: Arc<dyn Fn() + Send + Sync>,
    ) -> (Arc<Self>, mpsc::Receiver<Question>) {
        let (questions, queue) = mpsc::channel(MAX_QUEUED_QUESTIONS);
        let router = Self {
            calls: Mutex::new(Calls::rooted_at(root)),
            tasks: Tasks::on_this_runtime(),
            log,
            on_list_changed,
            subscribed: Notify::new(),
            pending: Mutex::default(),
            questions,
            open_questions: Mutex::default(),
            cause_of_closing: OnceLock::new(),
        };
        (Arc::new(router), queue)
    }

    /// The receiver fails when the connection closes.
    pub fn expect(&self, id: u64) -> Result<oneshot::Receiver<Outcome>> {
        let mut pending = self.pending.lock();
        if let Some(cause) = self.cause_of_closing() {
            return Err(Error { code: Code::NetworkError, ..cause.clone() });
        }
        let (sender, receiver) = oneshot::channel();
        pending.insert(id, sender);
        Ok(receiver)
    }

    pub fn forget(&self, id: u64) {
        self.pending.lock().remove(&id);
    }

    pub fn question_settled(&self, id: &RawValue) {
        self.open_questions.lock().remove(id.get());
    }

    pub fn cause_of_closing(&self) -> Option<&Error> {
        self.cause_of_closing.get()
    }

    pub async fn closed(&self) -> Error {
        self.tasks.stopped().await;
        self.cause_of_closing().cloned().unwrap_or_else(|| Error::internal("a connection closed without a cause"))
    }

    /// The error for a request that was in flight when the connection closed.
    pub async fn lost(&self) -> Error {
        match self.closed().await {
            cause if cause.code == Code::LimitExceeded => cause,
            cause => {
                Error::new(Code::OutcomeUnknown, "The connection ended before the server answered").next_step(cause)
            }
        }
    }

    fn settle(&self, id: Option<u64>, outcome: Outcome) {
        let mut pending = self.pending.lock();
        // A server cannot name a request that it could not read. Other errors with no id may be about a notification.
        let unread = outcome.as_ref().is_err_and(|error| error.code == RpcError::PARSE_ERROR);
        let only_candidate = || pending.keys().copied().next().filter(|_| unread && pending.len() == 1);
        match (id.or_else(only_candidate).and_then(|id| pending.remove(&id)), outcome) {
            (Some(waiter), outcome) => drop(waiter.send(outcome)),
            (None, Err(error)) => self.log.step("skipped", format!("MCP error {}: {}", error.code, error.message)),
            (None, Ok(_)) => self.log.step("skipped", "A reply that nobody waits for"),
        }
    }

    fn ask(&self, id: Box<RawValue>, method: String, params: &RawValue, call: Option<u64>) {
        let text = Some(params.get()).filter(|text| text.len() <= MAX_QUESTION_BYTES);
        let params: Value = text.and_then(|text| serde_json::from_str(text).ok()).unwrap_or_default();
        let mut calls = self.calls.lock();
        let suspects = match params["_meta"]["io.modelcontextprotocol/related-task"]["taskId"].as_str() {
            Some(task) => calls.suspects(calls.running_task(task).or(call)),
            None => calls.suspects(call),
        };
        let root = (method == "roots/list").then(|| calls.disclose_root()).flatten();
        drop(calls);
        let Ok(slot) = self.questions.try_reserve() else {
            return self.log.step(&method, "Ignored, because the server has too many requests open");
        };
        let withdrawn = CancellationToken::new();
        self.open_questions.lock().insert(id.get().to_owned(), withdrawn.clone());
        slot.send(Question { id, method, params, suspects, root, withdrawn });
    }

    fn notice(&self, method: &str, params: &RawValue) {
        let fields = || serde_json::from_str::<Notice>(params.get()).unwrap_or_default();
        match method.strip_prefix("notifications/").unwrap_or_default() {
            "progress" => self.progress(fields()),
            "tools/list_changed" | "prompts/list_changed" | "skills/list_changed" => {
                self.log.step("notification", method);
                (self.on_list_changed)();
            }
            "subscriptions/acknowledged" => self.subscribed.notify_waiters(),
            "cancelled" => {
                if let Some(question) = fields().request_id.and_then(|id| self.open_questions.lock().remove(id.get())) {
                    question.cancel();
                }
            }
            "message" => self.log.step("server log", params),
            _ => {}
        }
    }

    fn progress(&self, notice: Notice) {
        let token = notice.progress_token.and_then(Message::our_id);
        let Some(call) = token.and_then(|id| self.calls.lock().get(id)) else { return };
        let number = |raw: Option<&RawValue>| raw?.get().parse().ok().filter(|number: &f64| number.is_finite());
        let message = notice.message.and_then(|raw| serde_json::from_str::<String>(raw.get()).ok());
        call.budget.renew();
        call.caller.progress(Progress {
            progress: number(notice.progress).unwrap_or_default(),
            total: number(notice.total),
            message: message.map(|message| quote(&message, &self.log)),
        });
    }
}

/// The fields of the notifications that we act on. Raw, so that one odd field does not cost the others.
#[derive(Default, Deserialize)]
#[serde(rename_all = "camelCase", bound(deserialize = "'de: 'a"))]
struct Notice<'a> {
    request_id: Option<&'a RawValue>,
    progress_token: Option<&'a RawValue>,
    progress: Option<&'a RawValue>,
    total: Option<&'a RawValue>,
    message: Option<&'a RawValue>,
}

impl Inbox for Router {
    fn deliver(&self, message: Message, call: Option<u64>) {
        match message {
            Message::Response { id, outcome } => self.settle(id, outcome),
            Message::Request { id, method, params } => self.ask(id, method, &params, call),
            Message::Notification { method, params } => self.notice(&method, &params),
        }
    }

    fn close(&self, cause: Error) {
        if self.cause_of_closing.set(self.log.redact_error(cause.clone())).is_ok() {
            if cause.code != Code::Cancelled {
                self.log.step("closed", cause);
            }
            self.tasks.stop();
            self.pending.lock().clear();
        }
    }
}
