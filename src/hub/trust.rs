//! Asking for, giving and withdrawing the approval that a project's servers need.

use std::collections::{HashMap, HashSet};
use std::path::PathBuf;
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::Hub;
use super::scope::InWorkspace;
use crate::config::{Trust, fingerprint};
use crate::entry::{Entry, Spec};
use crate::error::{Code, Error, Result};

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PendingTrust {
    pub entries: Vec<PendingEntry>,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PendingEntry {
    pub name: String,
    pub file: PathBuf,
    /// The whole entry, neither masked nor expanded: this is what the user is asked about.
    pub spec: Spec,
    pub fingerprint: String,
    /// It was approved before, in another form.
    pub changed: bool,
}

#[derive(Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(optional_fields))]
pub struct SetTrust {
    pub workspace: PathBuf,
    /// `false` withdraws approval.
    pub trusted: Option<bool>,
    /// Those of the entries that the user was shown. Absent means every entry as it is now.
    pub fingerprints: Option<Vec<String>>,
}

impl Hub {
    pub async fn pending_trust(self: &Arc<Self>, input: InWorkspace) -> Result<PendingTrust> {
        let (workspace, entries) = self.workspace_entries(input.workspace).await?;
        let trust = self.services.config.trusted(&workspace)?;
        let approved_before = trust.names();
        // One that is switched off is asked about when it is switched on.
        let disabled = self.with_scope(Some(&workspace), |scope| scope.layer.disabled.clone());
        let waits = |entry: &Entry| entry.spec.is_enabled() && !disabled.contains(&entry.name) && !trust.covers(entry);
        let pending = entries.into_iter().filter(waits).map(|entry| {
            Ok(PendingEntry {
                spec: self.services.config.for_approval(&entry)?,
                fingerprint: fingerprint(&entry),
                changed: approved_before.contains(entry.name.as_str()),
                name: entry.name,
                file: entry.file.unwrap_or_default(),
            })
        });
        Ok(PendingTrust { entries: pending.collect::<Result<_>>()? })
    }

    /// Gives what is still waiting for approval.
    pub async fn trust(self: &Arc<Self>, input: SetTrust) -> Result<PendingTrust> {
        let (workspace, entries) = self.workspace_entries(input.workspace).await?;
        let is_whole = input.fingerprints.is_none();
        let chosen = match input.fingerprints {
            Some(shown) => as_shown(entries, shown)?,
            None => entries,
        };
        let change = move |trust: &mut Trust| {
            let names: HashSet<&str> = chosen.iter().map(|entry| entry.name.as_str()).collect();
            trust.retain(|_, name| !is_whole && !names.contains(name));
            chosen.iter().filter(|_| input.trusted != Some(false)).for_each(|entry| trust.approve(entry));
        };
        let path = workspace.clone();
        self.to_the_end(async move |hub| hub.services.config.edit_trust(&path, change).await).await?;
        self.pending_trust(InWorkspace { workspace }).await
    }

    async fn workspace_entries(self: &Arc<Self>, workspace: PathBuf) -> Result<(PathBuf, Vec<Entry>)> {
        let workspace = self.enter(Some(&workspace)).await?.unwrap_or(workspace);
        let entries = self.with_scope(Some(&workspace), |scope| scope.layer.entries.clone());
        Ok((workspace, entries))
    }
}

fn as_shown(entries: Vec<Entry>, shown: Vec<String>) -> Result<Vec<Entry>> {
    let now: HashMap<String, Entry> = entries.into_iter().map(|entry| (fingerprint(&entry), entry)).collect();
    let chosen: Option<_> = shown.iter().map(|print| now.get(print).cloned()).collect();
    chosen.ok_or_else(|| {
        Error::new(Code::Conflict, "The project's file changed after it was shown, so nothing was approved")
            .next_step("Review it again")
    })
}
