//! Folders that only their owner can enter.

use std::fs::DirBuilder;
use std::path::Path;

use crate::error::{Error, Result};

pub fn create_private_dir(path: &Path) -> Result<()> {
    let mut builder = DirBuilder::new();
    #[cfg(unix)]
    std::os::unix::fs::DirBuilderExt::mode(&mut builder, 0o700);
    builder.recursive(true).create(path).map_err(|cause| Error::storage("create", path, &cause))
}
