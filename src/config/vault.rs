//! The secrets that we were handed. Each entry has its own file, so `${secret:NAME}` can reach no other entry's.

use std::collections::{BTreeMap, BTreeSet, HashSet};
use std::path::PathBuf;

use serde::{Deserialize, Serialize};

use super::secrets::{Reach, replace_secrets};
use super::template::{self, Piece};
use super::{Config, names};
use crate::entry::{Entry, Spec};
use crate::error::{Error, Result};
use crate::store::{self, Record};

/// Each save waits for the disk, and a disk serves many at once in the time of one.
const SAVES_AT_ONCE: usize = 16;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Vault {
    secrets: BTreeMap<String, String>,
    /// The keys of values that came from a project's file. The user has to see those to approve the entry.
    #[serde(default, skip_serializing_if = "BTreeSet::is_empty")]
    from_project: BTreeSet<String>,
}

impl Record for Vault {
    const VERSION: u32 = 1;
}

impl Vault {
    pub fn get(&self, key: &str) -> Option<&str> {
        self.secrets.get(key).map(String::as_str)
    }

    /// Takes the secrets out of `spec` and leaves references, except for the values that `stays` wants left alone.
    pub fn stash(&mut self, spec: &mut Spec, stays: impl Fn(&str) -> bool) {
        replace_secrets(spec, Reach::Likely, |label, text| {
            let Some(secret) = template::literal(text).filter(|_| !stays(text)) else { return text.to_owned() };
            // A new value gets a new key. The entry then differs, which is how every running dsh learns of it.
            let stem = names::name_from(label);
            let (mut key, mut count) = (stem.clone(), 1);
            while self.secrets.get(&key).is_some_and(|known| *known != secret) {
                count += 1;
                key = format!("{stem}-{count}");
            }
            self.secrets.insert(key.clone(), secret);
            reference(&key)
        });
    }

    /// As `stash`, for an entry that a project wrote and the user has not approved.
    pub fn stash_unapproved(&mut self, spec: &mut Spec) {
        let known = self.secrets.clone();
        self.stash(spec, |_| false);
        self.from_project.extend(self.secrets.keys().filter(|key| !known.contains_key(*key)).cloned());
    }

    /// `spec` with its stored secrets written out again.
    pub fn reveal(&self, spec: &Spec) -> Result<Spec> {
        let reveal = |text: String, (key, secret)| text.replace(&reference(key), &template::escape(secret));
        let secrets = || self.secrets.iter().map(|(key, secret)| (key.as_str(), secret.as_str()));
        template::map_texts(spec, |text| Ok(secrets().fold(text.to_owned(), reveal)))
    }

    /// Forgets what `spec` no longer refers to.
    pub fn prune(&mut self, spec: &Spec) {
        let mut used = HashSet::new();
        template::for_each_piece(spec, |piece| {
            if let Piece::Secret(key) = piece {
                used.insert(key.to_owned());
            }
        });
        self.secrets.retain(|key, _| used.contains(key));
        self.from_project.retain(|key| used.contains(key));
    }
}

fn reference(key: &str) -> String {
    format!("${{secret:{key}}}")
}

impl Config {
    fn vault_file(&self, id: &str) -> PathBuf {
        self.store.entry_file("secrets", id)
    }

    pub(super) fn vault(&self, id: &str) -> Result<Vault> {
        store::load(&self.vault_file(id)).map(Option::unwrap_or_default)
    }

    /// The entry as the user is asked about it: with all that the project wrote, and none of the user's own secrets.
    pub fn for_approval(&self, entry: &Entry) -> Result<Spec> {
        let mut vault = self.vault(&entry.id)?;
        vault.secrets.retain(|key, _| vault.from_project.contains(key));
        vault.reveal(&entry.spec)
    }

    /// Saves `vaults` for the sake of `write`. Unless that gives `true`, they are put back as they were.
    pub(super) fn with_vaults(&self, vaults: &[(&str, &Vault)], write: impl FnOnce() -> Result<bool>) -> Result<bool> {
        let before: Vec<Vault> = vaults.iter().map(|(id, _)| self.vault(id)).collect::<Result<_>>()?;
        let outcome = self.save_vaults(vaults).and_then(|()| write());
        if outcome != Ok(true) {
            // What cannot be put back is only a secret too many, which the next save of that entry drops.
            let _ = self.save_vaults(&vaults.iter().map(|(id, _)| *id).zip(&before).collect::<Vec<_>>());
        }
        outcome
    }

    fn save_vaults(&self, vaults: &[(&str, &Vault)]) -> Result<()> {
        std::thread::scope(|scope| {
            let shares = vaults.chunks(vaults.len().div_ceil(SAVES_AT_ONCE).max(1));
            let savers: Vec<_> = shares
                .map(|share| scope.spawn(|| share.iter().try_for_each(|(id, vault)| self.save_vault(id, vault))))
                .collect();
            savers.into_iter().try_for_each(|saver| saver.join().map_err(|_| Error::internal("a save panicked"))?)
        })
    }

    pub(super) fn save_vault(&self, id: &str, vault: &Vault) -> Result<()> {
        let file = self.vault_file(id);
        match vault {
            _ if vault.secrets.is_empty() => store::remove(&file),
            _ if *vault == self.vault(id)? => Ok(()),
            _ => store::save(&file, vault),
        }
    }
}
