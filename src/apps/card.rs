//! What is kept on disk for one card: the App's view state, and a result that the host's log does not hold.

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use tokio::task::spawn_blocking;

use crate::digest::sha256_hex;
use crate::error::{Code, Error, Result};
use crate::store::{self, Record, Store};

pub const MAX_STATE_BYTES: usize = 256 * 1024;

const STATES: &str = "app-states";
const RESULTS: &str = "app-results";

/// One tool call's App. The host's page names it; the App never does.
#[derive(Clone, Debug, PartialEq, Eq, Hash, Deserialize)]
#[cfg_attr(test, derive(ts_rs::TS), ts(rename = "AppCard"))]
pub struct Card {
    /// The server's id.
    pub server: String,
    #[serde(default)]
    #[cfg_attr(test, ts(optional))]
    pub workspace: Option<PathBuf>,
    pub conversation: String,
    pub call: String,
}

#[derive(Serialize, Deserialize)]
struct Saved {
    json: String,
}

impl Record for Saved {
    const VERSION: u32 = 1;
}

/// All values are JSON text.
pub struct Cards {
    store: Store,
}

impl Cards {
    pub fn new(store: Store) -> Self {
        Self { store }
    }

    pub async fn state(&self, card: &Card) -> Result<Option<String>> {
        self.load(STATES, card).await
    }

    /// `None` clears it.
    pub async fn set_state(&self, card: &Card, state: Option<String>) -> Result<()> {
        if state.as_ref().is_some_and(|json| json.len() > MAX_STATE_BYTES) {
            return Err(Error::new(Code::LimitExceeded, format!("The view state exceeds {MAX_STATE_BYTES} bytes"))
                .next_step("Save less, or keep it on the server"));
        }
        self.save(STATES, card, state).await
    }

    pub async fn result(&self, card: &Card) -> Result<Option<String>> {
        self.load(RESULTS, card).await
    }

    pub async fn set_result(&self, card: &Card, result: String) -> Result<()> {
        self.save(RESULTS, card, Some(result)).await
    }

    async fn load(&self, folder: &str, card: &Card) -> Result<Option<String>> {
        let file = self.file(folder, card);
        Ok(spawn_blocking(move || store::load::<Saved>(&file)).await??.map(|saved| saved.json))
    }

    async fn save(&self, folder: &str, card: &Card, json: Option<String>) -> Result<()> {
        let file = self.file(folder, card);
        spawn_blocking(move || json.map_or_else(|| store::remove(&file), |json| store::save(&file, &Saved { json })))
            .await?
    }

    fn file(&self, folder: &str, card: &Card) -> PathBuf {
        self.store.entry_file(folder, &sha256_hex([&card.server, &card.conversation, &card.call]))
    }
}
