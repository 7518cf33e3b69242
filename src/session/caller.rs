//! Whoever waits for a request, as far as the server may reach them.

use std::path::Path;

use futures_util::future::BoxFuture;
use serde::{Deserialize, Serialize};
use serde_json::Value;

pub trait Caller: Send + Sync {
    fn agent(&self) -> Option<&str>;

    /// What the server is told when it asks for roots.
    fn workspace(&self) -> Option<&Path>;

    fn progress(&self, progress: Progress);

    /// The server has made the call a task, so it may take long.
    fn became_task(&self) {}

    /// Resolves to the MCP result, or to `None` when nobody can answer. Dropped if the server withdraws the question.
    fn input(&self, request: InputRequest) -> BoxFuture<'_, Option<Value>>;
}

/// A question from the server, with the `params` that it sent.
#[derive(Clone, Debug)]
pub enum InputRequest {
    Elicitation(Value),
    Sampling(Value),
}

#[derive(Clone, Debug, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Progress {
    pub progress: f64,
    pub total: Option<f64>,
    pub message: Option<String>,
}
