//! A server's prompt, filled in and rendered as messages.

use std::collections::BTreeMap;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::json;
use serde_json::value::RawValue;
use tokio::task::spawn_blocking;

use super::Hub;
use super::requester::Requester;
use super::scope::Target;
use crate::error::Result;
use crate::session::malformed;
use crate::tools::{Block, Renderer};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct GetPrompt {
    #[serde(flatten)]
    pub target: Target,
    /// The server's own name for it.
    pub prompt: String,
    pub arguments: Option<BTreeMap<String, String>>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct FilledPrompt {
    pub messages: Vec<PromptMessage>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PromptMessage {
    pub role: String,
    pub blocks: Vec<Block>,
}

#[derive(Deserialize)]
struct Sent {
    messages: Vec<SentMessage>,
}

#[derive(Deserialize)]
struct SentMessage {
    role: Option<String>,
    content: Box<RawValue>,
}

impl Hub {
    pub async fn get_prompt(self: &Arc<Self>, input: GetPrompt, requester: &Requester) -> Result<FilledPrompt> {
        let params = json!({ "name": input.prompt, "arguments": input.arguments.unwrap_or_default() });
        let (_, result) = self.read_from(&input.target, "prompts/get", params, requester).await?;
        let images = self.may_attach_images(&result, requester).await;
        let renderer = self.services.renderer.clone();
        spawn_blocking(move || render(&renderer, &result, images)).await?
    }
}

fn render(renderer: &Renderer, result: &RawValue, images: bool) -> Result<FilledPrompt> {
    let sent: Sent = serde_json::from_str(result.get()).map_err(|_| malformed("a prompt has no messages"))?;
    let messages = sent.messages.into_iter().map(|SentMessage { role, content }| {
        let role = role.unwrap_or_else(|| "user".to_owned());
        PromptMessage { role, blocks: renderer.render_content(&content, images) }
    });
    Ok(FilledPrompt { messages: messages.collect() })
}
