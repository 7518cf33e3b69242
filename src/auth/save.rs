//! Writing the grant file, and carrying on when that fails.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::sleep;

use super::grant::Grant;
use super::{Authenticator, spare};
use crate::error::{Error, Result};
use crate::store::{self, FileLock};

const SAVE_RETRY_PAUSE: Duration = Duration::from_secs(1);

/// The right to change the grant, with the file's lock once it is taken.
pub type Turn = Option<FileLock>;

impl Authenticator {
    pub(super) async fn lock_file(&self, turn: &mut Turn) -> Result<()> {
        if turn.is_none() {
            *turn = Some(FileLock::acquire(&self.grant_file).await?);
            let path = self.grant_file.clone();
            // A save can succeed without a spare, and one that fails reports the same cause.
            let _ = spawn_blocking(move || spare::reserve(&path)).await;
        }
        Ok(())
    }

    /// The newest grant that any process has, which is in the spare if its save did not finish. Needs the lock.
    pub(super) async fn newest_grant(self: &Arc<Self>, turn: &mut Turn) -> Result<Option<Arc<Grant>>> {
        if let Some(unsaved) = self.reread()?.and_then(|saved| spare::successor(&self.grant_file, &saved)) {
            self.adopt(turn, &Arc::new(unsaved)).await;
        }
        Ok(self.grant())
    }

    pub(super) fn end_turn(&self, turn: &mut Turn) {
        if self.state().save_error.is_none() {
            *turn = None;
        }
    }

    /// Saves `grant` and puts it to use. If it cannot be saved, it is used all the same and saved later.
    pub(super) async fn adopt(self: &Arc<Self>, turn: &mut Turn, grant: &Arc<Grant>) {
        let save_error = self.save(turn, grant).await.err().map(|error| {
            let message = format!("The login works, but may be lost if this process ends before it is saved. {error}");
            self.log.step("grant", &message);
            Error { message, ..error }
        });
        let needs_saver = self.change(|state| {
            state.set_grant(Some(Arc::clone(grant)));
            std::mem::replace(&mut state.save_error, save_error).is_none() && state.save_error.is_some()
        });
        if needs_saver {
            // It outlives an edit of the entry, since memory may hold the only copy.
            let this = Arc::clone(self);
            tokio::spawn(async move {
                loop {
                    sleep(SAVE_RETRY_PAUSE).await;
                    if this.save_again(&mut *this.turn.lock().await).await {
                        return;
                    }
                }
            });
        }
    }

    /// Returns whether nothing is left to save.
    pub(super) async fn save_again(&self, turn: &mut Turn) -> bool {
        let Some(grant) = self.grant().filter(|_| self.state().save_error.is_some()) else { return true };
        if self.save(turn, &grant).await.is_ok() {
            self.log.step("grant", "The login is saved now.");
        } else if !(self.stopping.is_cancelled() && self.is_in_spare(&grant)) {
            return false;
        }
        self.change(|state| state.save_error = None);
        self.end_turn(turn);
        true
    }

    /// Whether the next holder of the lock will find `grant`.
    fn is_in_spare(&self, grant: &Grant) -> bool {
        let saved = store::load(&self.grant_file).ok().flatten();
        saved.and_then(|saved| spare::successor(&self.grant_file, &saved)).as_ref() == Some(grant)
    }

    async fn save(&self, turn: &mut Turn, grant: &Arc<Grant>) -> Result<()> {
        self.lock_file(turn).await?;
        let _ = spare::write(&self.grant_file, Some(grant));
        let (path, grant) = (self.grant_file.clone(), Arc::clone(grant));
        spawn_blocking(move || store::save(&path, &*grant)).await??;
        let _ = spare::write(&self.grant_file, None);
        Ok(())
    }
}

/// Moves a stored login, or deletes it. The lock keeps a refresh that is under way from bringing it back.
pub async fn move_grant(from: &Path, to: Option<&Path>) -> Result<()> {
    if !from.exists() {
        return Ok(());
    }
    let _lock = FileLock::acquire(from).await?;
    let Some(to) = to else { return remove_grant(from) };
    let moves = [(spare::path_for(from), spare::path_for(to)), (from.to_owned(), to.to_owned())];
    let mut moves = moves.iter().filter(|(from, _)| from.exists());
    moves.try_for_each(|(from, to)| std::fs::rename(from, to).map_err(|cause| Error::storage("move", from, &cause)))
}

pub(super) fn remove_grant(grant_file: &Path) -> Result<()> {
    store::remove(&spare::path_for(grant_file))?;
    store::remove(grant_file)
}
