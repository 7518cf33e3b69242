//! Adding servers, one or many. Each operation returns once the hub has them.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::Hub;
use super::scope::Target;
use super::status::ServerView;
use crate::config::{self, Editor};
use crate::entry::Spec;
use crate::error::{Error, Result};

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct NewServer {
    pub name: String,
    /// Read as an entry in a file is. Keys written out in it go to the private store.
    #[cfg_attr(test, ts(as = "Spec"))]
    pub spec: Value,
    /// A bearer token, which goes there too.
    pub token: Option<String>,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct AddServer {
    pub workspace: Option<PathBuf>,
    #[serde(flatten)]
    pub server: NewServer,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct AddServers {
    pub workspace: Option<PathBuf>,
    pub servers: Vec<NewServer>,
}

#[derive(Serialize)]
#[serde(untagged)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub enum AddOutcome {
    Added { id: String, name: String },
    Refused { error: Error },
}

impl Hub {
    /// What the user adds to a workspace needs no further approval.
    pub async fn add_server(self: &Arc<Self>, input: AddServer) -> Result<ServerView> {
        let workspace = self.enter(input.workspace.as_deref()).await?;
        let (name, spec) = self.read_new(workspace.as_deref(), &input.server)?;
        let id = self.edit(workspace.clone(), move |editor| editor.add(&name, spec.clone(), None, true)).await?;
        self.server(Target { server: id, workspace }).await
    }

    /// One write for all, since each write reloads every server. Gives an outcome for each, in order.
    pub async fn add_servers(self: &Arc<Self>, input: AddServers) -> Result<Vec<AddOutcome>> {
        let workspace = self.enter(input.workspace.as_deref()).await?;
        let entries: Vec<_> = input.servers.iter().map(|new| self.read_new(workspace.as_deref(), new)).collect();
        let add_all = move |editor: &mut Editor| {
            let mut add = |(name, spec): (String, Spec)| {
                editor.add(&name, spec, None, true).map(|id| AddOutcome::Added { id, name })
            };
            let outcomes = entries.iter().cloned().map(|entry| entry.and_then(&mut add));
            Ok(outcomes.map(|outcome| outcome.unwrap_or_else(|error| AddOutcome::Refused { error })).collect())
        };
        self.edit(workspace, add_all).await
    }

    fn read_new(&self, workspace: Option<&Path>, new: &NewServer) -> Result<(String, Spec)> {
        let name = new.name.trim().to_owned();
        config::check_name(&name)?;
        let spec = config::read_submitted(&new.spec, new.token.as_deref(), None)?;
        self.check_not_global(workspace, &name)?;
        Ok((name, spec))
    }
}
