//! The fence around the HTTP API, with the row's `publicOrigins`.

use std::sync::Arc;

use serde::Deserialize;

use super::Hub;
use crate::error::Result;
use crate::fence::{Arrival, Fence};

#[derive(Deserialize)]
#[serde(rename_all = "camelCase")]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Admit {
    pub arrival: Arrival,
    pub loopback_only: bool,
}

impl Hub {
    /// Gives the public origin at which the caller reaches us, or `None` if that is loopback.
    pub async fn admit_request(self: &Arc<Self>, input: Admit) -> Result<Option<String>> {
        let public = if input.loopback_only { &[][..] } else { &self.services.options.public_origins };
        Fence::new(public).admit(&input.arrival)
    }
}
