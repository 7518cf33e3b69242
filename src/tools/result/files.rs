//! The private folder for what a model cannot take in: long text and binary data.

use std::io::{self, BufWriter, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use parking_lot::Mutex;

use crate::error::{Error, Result};
use crate::store::{WRITE_BUFFER_BYTES, create_private_dir, create_private_file};

const MAX_AGE: Duration = Duration::from_secs(7 * 24 * 60 * 60);
const MAX_BYTES: u64 = 512 * 1024 * 1024;
/// Cleaning reads the whole folder, so a burst of saves shares one pass.
const CLEANING_INTERVAL: Duration = Duration::from_secs(5);

#[derive(Clone)]
pub struct Files {
    folder: PathBuf,
    last_cleaned: Arc<Mutex<Option<Instant>>>,
}

impl Files {
    pub fn new(folder: PathBuf) -> Self {
        Self { folder, last_cleaned: Arc::default() }
    }

    /// Has `fill` write a new owner-only file. It is not synced, since nothing depends on it after a crash.
    pub fn save(&self, extension: &str, fill: impl FnOnce(&mut dyn Write) -> io::Result<()>) -> Result<PathBuf> {
        create_private_dir(&self.folder)?;
        self.clean();
        let write = || {
            let suffix = format!(".{extension}");
            let file = create_private_file(tempfile::Builder::new().prefix("result-").suffix(&suffix), &self.folder)?;
            let mut writer = BufWriter::with_capacity(WRITE_BUFFER_BYTES, file);
            fill(&mut writer)?;
            Ok(writer.into_inner()?.keep()?.1)
        };
        write().map_err(|cause| Error::storage("write to", &self.folder, &cause))
    }

    pub fn clean(&self) {
        let mut last_cleaned = self.last_cleaned.lock();
        if last_cleaned.is_none_or(|then| then.elapsed() >= CLEANING_INTERVAL) {
            *last_cleaned = Some(Instant::now());
            drop(last_cleaned);
            self.keep_newest(MAX_BYTES);
        }
    }

    /// Failures are ignored: another process may be cleaning too, and the next pass tries again.
    fn keep_newest(&self, max_bytes: u64) {
        let Ok(entries) = std::fs::read_dir(&self.folder) else { return };
        let describe = |entry: std::fs::DirEntry| {
            let metadata = entry.metadata().ok()?;
            Some((metadata.modified().ok()?, metadata.len(), entry.path()))
        };
        let mut files: Vec<_> = entries.flatten().filter_map(describe).collect();
        files.sort_unstable_by(|a, b| b.cmp(a));
        let (oldest_kept, mut total) = (SystemTime::now() - MAX_AGE, 0);
        for (modified, size, path) in files {
            total += size;
            if modified < oldest_kept || total > max_bytes {
                std::fs::remove_file(path).ok();
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_old_go_first_by_age_and_then_by_size() {
        let home = tempfile::tempdir().unwrap();
        let files = Files::new(home.path().join("results"));
        let paths = [0, 1, 2, 8].map(|days| {
            let path = files.save("txt", |file| file.write_all(&[0; 100])).unwrap();
            let modified = SystemTime::now() - Duration::from_secs(days * 24 * 60 * 60);
            std::fs::File::options().write(true).open(&path).unwrap().set_modified(modified).unwrap();
            path
        });
        files.keep_newest(1000);
        assert_eq!(paths.each_ref().map(|path| path.exists()), [true, true, true, false]);
        files.keep_newest(250);
        assert_eq!(paths.each_ref().map(|path| path.exists()), [true, true, false, false]);
    }
}
