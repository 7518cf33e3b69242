//! The revisions of MCP, what we declare in each, and which of them a server turned out to speak.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::entry::{Era, TransportKind};

pub const MODERN_REVISION: &str = "2026-07-28";
/// Newest first. Revisions are dates, so they compare as text.
pub const LEGACY_REVISIONS: [&str; 4] = ["2025-11-25", "2025-06-18", "2025-03-26", "2024-11-05"];

pub const SKILLS_EXTENSION: &str = "io.modelcontextprotocol/skills";

/// What connecting found out. Handing it to the next connection saves the probe.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Dialect {
    pub era: Era,
    pub revision: String,
    pub transport: TransportKind,
    /// The probe proved nothing, as when it met an outage, so the next connection probes again.
    #[serde(default)]
    pub tentative: bool,
}

impl Default for Dialect {
    fn default() -> Self {
        let revision = LEGACY_REVISIONS[0].to_owned();
        Self { era: Era::Legacy, revision, transport: TransportKind::Stdio, tentative: false }
    }
}

/// The newest legacy revision in a server's list of versions.
pub fn shared_legacy_revision(supported: &Value) -> Option<&'static str> {
    LEGACY_REVISIONS.into_iter().find(|revision| lists(supported, revision))
}

pub fn lists(supported: &Value, revision: &str) -> bool {
    supported.as_array().is_some_and(|versions| versions.iter().any(|version| version == revision))
}

pub fn client_info() -> Value {
    json!({ "name": env!("CARGO_PKG_NAME"), "version": env!("CARGO_PKG_VERSION") })
}

/// Only what `revision` knows, since some servers refuse a handshake over an unknown field.
pub fn client_capabilities(revision: &str) -> Value {
    let mut capabilities = json!({ "roots": {}, "sampling": {} });
    if revision >= "2025-06-18" {
        capabilities["elicitation"] = json!({});
    }
    if revision >= "2025-11-25" {
        capabilities["elicitation"] = json!({ "form": {}, "url": {} });
        capabilities["extensions"] = json!({
            "io.modelcontextprotocol/ui": { "mimeTypes": ["text/html;profile=mcp-app"] },
            SKILLS_EXTENSION: {},
        });
    }
    if revision == MODERN_REVISION {
        capabilities["extensions"]["io.modelcontextprotocol/tasks"] = json!({});
    }
    capabilities
}
