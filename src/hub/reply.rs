//! A tool's result in the form that its caller needs. Bulky JSON stays text, which the host handles far faster.

use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;
use serde_with::skip_serializing_none;
use tokio::task::spawn_blocking;

use super::Hub;
use super::call::{Call, Called, Origin};
use super::requester::Requester;
use crate::error::{Error, Result};
use crate::tools::{self, Block};

/// Rendering more than this could hold up other calls, or write a file.
const INLINE_BYTES: usize = 32 * 1024;

#[derive(Clone, Copy, PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "CallOutput"))]
pub enum Output {
    /// `blocks`, with placeholders for images.
    Model,
    ModelWithImages,
    /// `blocks`, and `{content, structuredContent}` as `json`.
    Program,
    ProgramWithImages,
    /// The server's own result as `json`.
    Raw,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct CallRequest {
    /// The public name.
    pub tool: String,
    /// JSON text, so that its digits arrive as they were given.
    pub arguments: String,
    pub workspace: Option<PathBuf>,
    /// A person has agreed to this call, as an `ask` rule demands.
    pub approved: Option<bool>,
    pub output: Output,
}

#[skip_serializing_none]
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "CallReply", optional_fields))]
pub struct Reply {
    pub is_error: bool,
    pub blocks: Vec<Block>,
    pub json: Option<String>,
    /// JSON text from which the browser shows the tool's App, if it has one.
    pub card: Option<String>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct Card<'a> {
    server_id: &'a str,
    server: &'a str,
    tool: &'a str,
    resource_uri: &'a str,
    result: &'a RawValue,
}

impl Hub {
    pub async fn call_for(self: &Arc<Self>, request: CallRequest, requester: &Requester) -> Result<Reply> {
        let CallRequest { tool, arguments, workspace, approved, output } = request;
        let call = Call { tool, arguments, workspace, origin: Origin::Model, approved: approved == Some(true) };
        let called = self.call(&call, requester).await?;
        if called.result.get().len() <= INLINE_BYTES {
            return self.reply(called, output);
        }
        let hub = self.clone();
        spawn_blocking(move || hub.reply(called, output)).await?
    }

    fn reply(&self, Called { source, tool, arguments, result }: Called, output: Output) -> Result<Reply> {
        let card = self.app_uri(&source, &tool).map(|resource_uri| {
            let (server_id, server) = (&source.entry.id, &source.entry.name);
            serde_json::to_string(&Card { server_id, server, tool: &tool.name, resource_uri, result: &result })
        });
        let card = card.transpose().map_err(Error::internal)?;
        if output == Output::Raw {
            let is_error = tools::is_error(&result);
            return Ok(Reply { is_error, blocks: Vec::new(), json: Some(Box::<str>::from(result).into()), card });
        }
        let images = matches!(output, Output::ModelWithImages | Output::ProgramWithImages);
        let for_program = matches!(output, Output::Program | Output::ProgramWithImages);
        let mut rendered = self.services.renderer.render(&result, images)?;
        if rendered.is_error {
            rendered.blocks.extend(tool.advice_on(&arguments).map(|text| Block::Text { text }));
        }
        let json = for_program.then(|| tools::program_value(&result)).transpose()?;
        Ok(Reply { is_error: rendered.is_error, blocks: rendered.blocks, json, card })
    }
}
