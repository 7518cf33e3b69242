//! What the host tells a hub when it opens one.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::host_rows::Host;
use crate::apps::AppsOptions;

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "HubOptions", optional_fields))]
pub struct Options {
    /// `$DSH_HOME`.
    pub home: PathBuf,
    /// Variables for entries, the proxy, extra CAs and `BROWSER`.
    pub env: HashMap<String, String>,
    /// The environment that every local server starts from.
    pub child_env: HashMap<String, String>,
    /// Anything but a number from 1000 up counts as unset.
    #[cfg_attr(test, ts(type = "unknown", optional))]
    pub tool_call_timeout_ms: Option<Value>,
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>"))]
    pub public_origins: Vec<String>,
    /// `false`, or fields that override those in mcp.json.
    #[cfg_attr(test, ts(type = "unknown", optional))]
    pub undermind: Option<Value>,
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>"))]
    pub apps: AppsOptions,
    /// What `setHost` would say, known from the start so that a name that is taken never connects.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>"))]
    pub host: Arc<Host>,
    /// For a one-shot caller such as the CLI: no file is watched, and nothing connects until asked.
    #[serde(default)]
    #[cfg_attr(test, ts(as = "Option<_>"))]
    pub passive: bool,
}
