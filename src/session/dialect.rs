//! The revisions of MCP, and which of them a server turned out to speak.

use serde::{Deserialize, Serialize};

use crate::entry::{Era, TransportKind};

/// What connecting found out. Handing it to the next connection saves the probe.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Dialect {
    pub era: Era,
    pub revision: String,
    pub transport: TransportKind,
}

impl Default for Dialect {
    fn default() -> Self {
        Self { era: Era::Legacy, revision: "2025-11-25".to_owned(), transport: TransportKind::Stdio }
    }
}
