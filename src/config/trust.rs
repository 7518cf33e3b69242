//! Which workspace entries the user has approved. Kept in the private store, where no repository can write.

use std::collections::{BTreeMap, HashSet};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};

use super::Config;
use crate::digest::sha256_hex;
use crate::entry::Entry;
use crate::error::Result;
use crate::store::{self, Record};

/// The approvals of one workspace: each approved fingerprint, with its entry's name.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Trust(BTreeMap<String, String>);

#[derive(Default, Serialize, Deserialize)]
struct Approvals {
    workspaces: BTreeMap<String, Trust>,
}

impl Record for Approvals {
    const VERSION: u32 = 1;
}

/// Covers the entry's place, name and every field. Layout, comments and the order of keys do not count.
pub fn fingerprint(entry: &Entry) -> String {
    let mut spec = serde_json::to_value(&entry.spec).unwrap_or_default();
    spec.sort_all_objects();
    sha256_hex([&entry.id, &entry.name, &spec.to_string()])
}

impl Trust {
    /// Only a workspace's entries need approval.
    pub fn covers(&self, entry: &Entry) -> bool {
        entry.workspace.is_none() || self.0.contains_key(&fingerprint(entry))
    }

    /// The names that have been approved in any form.
    pub fn names(&self) -> HashSet<&str> {
        self.0.values().map(String::as_str).collect()
    }

    pub fn approve(&mut self, entry: &Entry) {
        self.0.insert(fingerprint(entry), entry.name.clone());
    }

    /// Keeps the approvals for which `keep` holds, given their fingerprint and name.
    pub fn retain(&mut self, keep: impl Fn(&str, &str) -> bool) {
        self.0.retain(|fingerprint, name| keep(fingerprint, name));
    }
}

impl Config {
    pub fn trust_file(&self) -> PathBuf {
        self.store.path("trust.json")
    }

    pub fn trusted(&self, workspace: &Path) -> Result<Trust> {
        let mut approvals: Approvals = store::load(&self.trust_file())?.unwrap_or_default();
        Ok(approvals.workspaces.remove(&workspace.display().to_string()).unwrap_or_default())
    }

    /// The caller holds the config lock.
    pub(super) fn change_trust(&self, workspace: &Path, change: impl FnOnce(&mut Trust)) -> Result<()> {
        let mut approvals: Approvals = store::load(&self.trust_file())?.unwrap_or_default();
        let trust = approvals.workspaces.entry(workspace.display().to_string()).or_default();
        let before = trust.clone();
        change(trust);
        if *trust == before {
            return Ok(());
        }
        approvals.workspaces.retain(|_, trust| !trust.0.is_empty());
        store::save(&self.trust_file(), &approvals)
    }
}
