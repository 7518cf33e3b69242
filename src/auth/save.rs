//! Writing the grant file, and carrying on when that fails.

use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use tokio::task::spawn_blocking;
use tokio::time::sleep;

use super::Authenticator;
use super::grant::Grant;
use crate::error::{Error, Result};
use crate::store::{self, FileLock};

const SAVE_RETRY_PAUSE: Duration = Duration::from_secs(1);

/// The right to change the grant, with the file's lock once it is taken.
pub type Turn = Option<FileLock>;

impl Authenticator {
    pub(super) async fn lock_file(&self, turn: &mut Turn) -> Result<()> {
        if turn.is_none() {
            let lock = FileLock::acquire(&self.grant_file).await?;
            finish_interrupted_save(&self.grant_file)?;
            *turn = Some(lock);
        }
        Ok(())
    }

    pub(super) fn end_turn(&self, turn: &mut Turn) {
        if self.state().save_error.is_none() {
            *turn = None;
        }
    }

    /// Saves `grant` and puts it to use. If it cannot be saved, it is used all the same and saved later.
    pub(super) async fn adopt(self: &Arc<Self>, turn: &mut Turn, grant: &Arc<Grant>) {
        let save_error = self.save(turn, grant).await.err().map(|error| {
            let message = format!("The login works, but is lost if this process ends before it is saved. {error}");
            self.log.step("grant", &message);
            Error { message, ..error }
        });
        let needs_saver = self.change(|state| {
            state.set_grant(Some(Arc::clone(grant)));
            std::mem::replace(&mut state.save_error, save_error).is_none() && state.save_error.is_some()
        });
        if needs_saver {
            let weak = Arc::downgrade(self);
            tokio::spawn(self.stopping.clone().run_until_cancelled_owned(async move {
                loop {
                    sleep(SAVE_RETRY_PAUSE).await;
                    let Some(this) = weak.upgrade() else { return };
                    if this.save_again(&mut *this.turn.lock().await).await {
                        return;
                    }
                }
            }));
        }
    }

    /// Returns whether the file is up to date.
    pub(super) async fn save_again(&self, turn: &mut Turn) -> bool {
        let Some(grant) = self.grant().filter(|_| self.state().save_error.is_some()) else { return true };
        let saved = self.save(turn, &grant).await.is_ok();
        if saved {
            self.log.step("grant", "The login is saved now.");
            self.change(|state| state.save_error = None);
            self.end_turn(turn);
        }
        saved
    }

    async fn save(&self, turn: &mut Turn, grant: &Arc<Grant>) -> Result<()> {
        self.lock_file(turn).await?;
        let (path, grant) = (self.grant_file.clone(), Arc::clone(grant));
        spawn_blocking(move || save_with_draft(&path, &grant)).await?
    }
}

/// A durable save waits for the disk, and a process killed meanwhile would take a rotated token with it. So a draft,
/// which needs no waiting and outlives the process, goes first.
fn save_with_draft(path: &Path, grant: &Grant) -> Result<()> {
    // If the draft fails, so will the save, with the better error.
    let _ = write_draft(path, grant);
    store::save(path, grant)?;
    store::remove(&draft_of(path))
}

fn write_draft(path: &Path, grant: &Grant) -> std::io::Result<()> {
    let mut draft = tempfile::NamedTempFile::new_in(path.with_file_name(""))?;
    draft.write_all(&serde_json::to_vec(grant)?)?;
    draft.persist(draft_of(path))?;
    Ok(())
}

fn finish_interrupted_save(path: &Path) -> Result<()> {
    let Some(draft) = store::load::<Grant>(&draft_of(path))? else { return Ok(()) };
    let precedes = |saved: Grant| saved.login_id() == draft.login_id() && saved.last_refresh_at < draft.last_refresh_at;
    if store::load(path)?.is_some_and(precedes) {
        store::save(path, &draft)?;
    }
    store::remove(&draft_of(path))
}

fn draft_of(path: &Path) -> PathBuf {
    path.with_added_extension("draft")
}
