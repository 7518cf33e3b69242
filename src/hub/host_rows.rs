//! Servers that the host runs itself: names that we must leave alone, and rows that we serve for it.

use std::sync::Arc;

use serde::Deserialize;
use serde_json::Value;

use super::Hub;
use super::server::{Gate, Role, Wanted};
use crate::config::{self, Problem};
use crate::error::Result;

#[derive(Default, PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "HostServers"))]
pub struct Host {
    pub taken: Vec<TakenName>,
    pub rows: Vec<HostRow>,
}

#[derive(PartialEq, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct TakenName {
    pub name: String,
    /// A sentence that says who has it.
    pub reason: String,
}

#[derive(PartialEq, Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct HostRow {
    pub name: String,
    /// The row's evaluated config.
    #[cfg_attr(test, ts(type = "unknown"))]
    pub config: Value,
    /// Serve its tools too, and not only its Apps.
    pub register_tools: bool,
}

impl Host {
    pub(super) fn conflict(&self, name: &str) -> Option<Gate> {
        self.taken.iter().find(|taken| taken.name == name).map(|taken| Gate::Conflict(taken.reason.clone()))
    }

    pub(super) fn wanted(&self, problems: &mut Vec<Problem>) -> Vec<Wanted> {
        let mut wanted = Vec::new();
        for row in &self.rows {
            let role = if row.register_tools { Role::StandIn } else { Role::CardsOnly };
            match config::host_entry(&row.name, &row.config) {
                Ok(entry) => wanted.push(Wanted { entry, role, gate: None }),
                Err(error) => {
                    let file = "cordis.patch.yml".into();
                    problems.push(Problem { id: None, name: Some(row.name.clone()), file, line: None, error });
                }
            }
        }
        wanted
    }
}

impl Hub {
    pub async fn set_host(self: &Arc<Self>, host: Host) -> Result<()> {
        if *self.scopes.lock().host == host {
            return Ok(());
        }
        self.scopes.lock().host = Arc::new(host);
        self.reload().await
    }
}
