//! Reports changes to files that may not exist yet, be replaced by a rename, or be links.
//!
//! System events only say when to look. What changed is decided by comparing the files' metadata.

use std::collections::{BTreeSet, HashMap};
use std::ffi::OsString;
use std::fs::Metadata;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender, channel};
use std::thread::JoinHandle;
use std::time::{Duration, Instant, SystemTime};

use notify::{Event, RecommendedWatcher, RecursiveMode, Watcher as _};
use parking_lot::Mutex;

use super::file::real_path;
use crate::error::{Error, Result};

/// An editor's save is several steps, and the file may be empty or absent between them.
const QUIET: Duration = Duration::from_millis(75);
const MAX_DELAY: Duration = Duration::from_secs(1);
/// For when the system refuses a watch, as Linux does once its limits are used up.
const POLL: Duration = Duration::from_secs(2);

enum Signal {
    Look,
    Stop,
}

/// The watched paths, each as it was last seen.
type Seen = Arc<Mutex<HashMap<PathBuf, Snapshot>>>;

pub struct Watcher {
    seen: Seen,
    signals: Sender<Signal>,
    thread: Option<JoinHandle<()>>,
}

impl Watcher {
    /// `on_change` runs on the watcher's thread, with those of the watched paths that changed.
    pub fn new(on_change: impl Fn(Vec<PathBuf>) + Send + Sync + 'static) -> Result<Self> {
        let (signals, inbox) = channel();
        let seen = Seen::default();
        let (watched, wake) = (seen.clone(), signals.clone());
        let thread = std::thread::Builder::new().name("mcp-config-watch".into());
        let thread = thread.spawn(move || run(&watched, &inbox, Folders::new(wake), on_change));
        Ok(Self { seen, signals, thread: Some(thread.map_err(Error::internal)?) })
    }

    /// Replaces the watched set. A folder stands for its files. Every change after this call is reported.
    pub fn watch(&self, paths: Vec<PathBuf>) {
        let mut seen = self.seen.lock();
        let mut before = std::mem::take(&mut *seen);
        for path in paths {
            let snapshot = before.remove(&path);
            seen.entry(path).or_insert_with_key(|path| snapshot.unwrap_or_else(|| Snapshot::of(path)));
        }
        let _ = self.signals.send(Signal::Look);
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        let _ = self.signals.send(Signal::Stop);
        // The callback itself may drop the last owner.
        if let Some(thread) = self.thread.take().filter(|thread| thread.thread().id() != std::thread::current().id()) {
            let _ = thread.join();
        }
    }
}

fn run(seen: &Seen, inbox: &Receiver<Signal>, mut folders: Folders, on_change: impl Fn(Vec<PathBuf>)) {
    let mut is_covered = true;
    while wait_for_quiet(inbox, if is_covered { Duration::MAX } else { POLL }) {
        let paths: Vec<PathBuf> = seen.lock().keys().cloned().collect();
        is_covered = folders.cover(paths);
        let mut changed = Vec::new();
        for (path, before) in seen.lock().iter_mut() {
            let now = Snapshot::of(path);
            if now != *before {
                *before = now;
                changed.push(path.clone());
            }
        }
        if !changed.is_empty() {
            on_change(changed);
        }
    }
}

/// Waits up to `patience` for a signal, then until signals pause. `false` means stop.
fn wait_for_quiet(inbox: &Receiver<Signal>, mut patience: Duration) -> bool {
    let mut first = None;
    loop {
        match inbox.recv_timeout(patience) {
            Ok(Signal::Look) if first.get_or_insert_with(Instant::now).elapsed() < MAX_DELAY => patience = QUIET,
            Ok(Signal::Look) | Err(RecvTimeoutError::Timeout) => return true,
            Ok(Signal::Stop) | Err(RecvTimeoutError::Disconnected) => return false,
        }
    }
}

/// The system's watches on the folders around the paths.
struct Folders {
    system: Option<RecommendedWatcher>,
    watched: BTreeSet<PathBuf>,
    /// The paths and the targets of their links.
    targets: Arc<Mutex<Vec<PathBuf>>>,
}

impl Folders {
    fn new(wake: Sender<Signal>) -> Self {
        let targets = Arc::<Mutex<Vec<PathBuf>>>::default();
        let known = targets.clone();
        let system = notify::recommended_watcher(move |event: notify::Result<Event>| {
            let is_near = |path: &PathBuf| {
                known.lock().iter().any(|target| target.starts_with(path) || path.parent() == Some(target))
            };
            let matters =
                |event: Event| event.need_rescan() || (!event.kind.is_access() && event.paths.iter().any(is_near));
            if event.map_or(true, matters) {
                let _ = wake.send(Signal::Look);
            }
        });
        Self { system: system.ok(), watched: BTreeSet::new(), targets }
    }

    /// Watches afresh, since a folder may have been made or replaced. `false` if some change could go unreported.
    fn cover(&mut self, mut paths: Vec<PathBuf>) -> bool {
        let Some(system) = &mut self.system else { return false };
        paths.extend(paths.iter().map(|path| real_path(path)).collect::<Vec<_>>());
        // Two levels, so that moving the parent away is seen too.
        let around = |path: &PathBuf| -> Vec<PathBuf> {
            path.ancestors().filter(|folder| folder.is_dir()).take(2).map(Path::to_owned).collect()
        };
        let wanted: BTreeSet<PathBuf> = paths.iter().flat_map(around).collect();
        self.targets.lock().clone_from(&paths);
        for folder in std::mem::replace(&mut self.watched, wanted) {
            let _ = system.unwatch(&folder);
        }
        let refused = self.watched.iter().filter(|folder| system.watch(folder, RecursiveMode::NonRecursive).is_err());
        refused.count() == 0 && paths.iter().flat_map(around).all(|folder| self.watched.contains(&folder))
    }
}

/// A file's stamp, or those of a folder's files. Empty when there is nothing.
#[derive(PartialEq)]
struct Snapshot(BTreeSet<(OsString, Stamp)>);

/// Size, time of writing, and on Unix the inode with its time of change.
type Stamp = (u64, Option<SystemTime>, (u64, i64, i64));

impl Snapshot {
    fn of(path: &Path) -> Self {
        let stamped = |file: PathBuf| Some((file.file_name()?.to_owned(), stamp(&file.metadata().ok()?)));
        Self(match path.read_dir() {
            Ok(files) => files.flatten().filter_map(|file| stamped(file.path())).collect(),
            Err(_) => stamped(path.to_owned()).into_iter().collect(),
        })
    }
}

fn stamp(metadata: &Metadata) -> Stamp {
    #[cfg(unix)]
    let identity = {
        use std::os::unix::fs::MetadataExt;
        (metadata.ino(), metadata.ctime(), metadata.ctime_nsec())
    };
    #[cfg(not(unix))]
    let identity = (0, 0, 0);
    (metadata.len(), metadata.modified().ok(), identity)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_change_is_found_even_when_the_system_gives_no_watch() {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("mcp.json");
        let seen = Seen::new(Mutex::new(HashMap::from([(file.clone(), Snapshot::of(&file))])));
        let ((signals, inbox), (sender, reports)) = (channel(), channel());
        let refused = Folders { system: None, watched: BTreeSet::new(), targets: Arc::default() };
        std::fs::write(&file, "first").unwrap();
        signals.send(Signal::Look).unwrap();
        std::thread::spawn(move || run(&seen, &inbox, refused, |changed| drop(sender.send(changed))));
        reports.recv().unwrap();

        std::fs::write(&file, "with no signal").unwrap();
        assert_eq!(reports.recv_timeout(15 * POLL).unwrap(), [file]);
    }
}
