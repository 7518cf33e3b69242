//! An exclusive lock between processes, which the system releases when its holder dies.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::time::Duration;

use tokio::time::{Instant, sleep};

use super::{create_private_dir, folder_of};
use crate::error::{Code, Error, Result};

/// Longer than any request that a holder waits for.
const PATIENCE: Duration = Duration::from_secs(90);
const POLL: Duration = Duration::from_millis(5);

pub struct FileLock {
    _file: File,
}

impl FileLock {
    /// Locks `<path>.lock`. `path` itself cannot carry the lock, because writes replace it.
    pub async fn acquire(path: &Path) -> Result<Self> {
        create_private_dir(folder_of(path))?;
        let path = path.with_added_extension("lock");
        let mut options = File::options();
        #[cfg(unix)]
        std::os::unix::fs::OpenOptionsExt::mode(&mut options, 0o600);
        let file =
            options.create(true).write(true).open(&path).map_err(|cause| Error::storage("open", &path, &cause))?;
        let deadline = Instant::now() + PATIENCE;
        // Polled, because a thread blocked in `lock` could not be stopped on dispose.
        loop {
            match file.try_lock() {
                Ok(()) => return Ok(Self { _file: file }),
                Err(TryLockError::WouldBlock) if Instant::now() < deadline => sleep(POLL).await,
                Err(TryLockError::WouldBlock) => {
                    return Err(Error::new(Code::Storage, format!("Another process holds {}", path.display()))
                        .next_step("Resume or end the other dsh, then try again"));
                }
                Err(TryLockError::Error(cause)) => return Err(Error::storage("lock", &path, &cause)),
            }
        }
    }
}
