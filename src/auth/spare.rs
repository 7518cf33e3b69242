//! The spare: a file beside the grant that takes a rotated token first, and is blank once the grant file has it.
//!
//! A durable save needs free space and waits for the disk, and the provider has spent the old token by then. The
//! spare's space is set aside beforehand and overwritten in place, so the token outlives a full disk or a killed
//! process. It is read and written only under the grant's lock.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};

use super::grant::Grant;
use crate::error::Result;
use crate::store;

const RESERVED_BYTES: usize = 16 * 1024;

pub fn path_for(grant_file: &Path) -> PathBuf {
    grant_file.with_added_extension("spare")
}

pub fn reserve(grant_file: &Path) -> Result<()> {
    let path = path_for(grant_file);
    if path.exists() { Ok(()) } else { store::write_private(&path, &[b' '; RESERVED_BYTES]) }
}

/// `None` blanks it.
pub fn write(grant_file: &Path, grant: Option<&Grant>) -> io::Result<()> {
    let mut file = File::options().write(true).open(path_for(grant_file))?;
    let mut bytes = serde_json::to_vec(&grant)?;
    // Padded, because truncating would give the space away.
    bytes.resize(bytes.len().max(file.metadata()?.len() as usize), b' ');
    file.write_all(&bytes)
}

/// The refresh of `saved` that never reached the grant file, if there is one.
pub fn successor(grant_file: &Path, saved: &Grant) -> Option<Grant> {
    let spare: Grant = serde_json::from_slice(&std::fs::read(path_for(grant_file)).ok()?).ok()?;
    (spare.login_id() == saved.login_id() && spare.last_refresh_at > saved.last_refresh_at).then_some(spare)
}
