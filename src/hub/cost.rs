//! What MCP adds to each model request, for the on-demand setting.

use std::sync::Arc;

use serde::Serialize;

use super::Hub;
use super::offer::{BYTES_PER_TOKEN, definition_bytes};
use super::scope::Place;
use crate::error::Result;

/// Tokens are estimates, and count tool definitions alone.
#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Cost {
    pub tokens: usize,
    /// What it would be if every tool were offered directly.
    pub tokens_if_direct: usize,
    pub direct_tools: usize,
    /// The tools that the model reaches through the broker.
    pub hidden_tools: usize,
}

impl Hub {
    pub async fn cost(self: &Arc<Self>, input: Place) -> Result<Cost> {
        let offer = self.offer(input.workspace.as_deref()).await?;
        let direct_tools = offer.tools.values().filter(|offered| offer.is_direct(&offered.source)).count();
        let all_bytes: usize = offer.tools.iter().map(|(name, offered)| definition_bytes(name, &offered.tool)).sum();
        Ok(Cost {
            tokens: offer.request_bytes().div_ceil(BYTES_PER_TOKEN),
            tokens_if_direct: all_bytes.div_ceil(BYTES_PER_TOKEN),
            direct_tools,
            hidden_tools: offer.tools.len() - direct_tools,
        })
    }
}
