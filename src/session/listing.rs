//! Everything that a server offers, as it sent it.

use serde::{Deserialize, Serialize};
use serde_json::value::RawValue;

use super::Dialect;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Listing {
    pub dialect: Dialect,
    pub instructions: Option<String>,
    pub has_resources: bool,
    /// In the server's order. An item may be any JSON value, and two may share a name.
    pub tools: Vec<Box<RawValue>>,
    pub withheld: Vec<Withheld>,
    pub prompts: Vec<Box<RawValue>>,
    pub skills: Vec<Box<RawValue>>,
}

/// A tool that the protocol forbids us to offer.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Withheld {
    pub name: String,
    pub reason: String,
}
