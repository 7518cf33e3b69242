//! A server's bounded step log, which removes secrets as each step is written.

use std::collections::VecDeque;
use std::fmt::Display;
use std::sync::Arc;

use parking_lot::Mutex;
use secrecy::{ExposeSecret, SecretString};
use serde::Serialize;
use url::{Position, Url};

use crate::clock::now_ms;
use crate::error::Error;

const MAX_STEPS: usize = 200;
const MAX_DETAIL_BYTES: usize = 2000;
/// Tokens rotate for as long as the process lives; one that many rotations old is dead.
const MAX_SECRETS: usize = 256;
/// A shorter value, such as `1` or `true`, would blank out ordinary words.
const MIN_SECRET_BYTES: usize = 6;

#[derive(Clone, Debug, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Step {
    /// Epoch milliseconds.
    pub at: u64,
    pub phase: String,
    pub url: Option<String>,
    pub status: Option<u16>,
    pub detail: String,
}

#[derive(Clone, Default)]
pub struct Log(Arc<Mutex<Records>>);

#[derive(Default)]
struct Records {
    steps: VecDeque<Step>,
    configured: VecDeque<SecretString>,
    issued: VecDeque<SecretString>,
}

impl Log {
    /// Keeps `secret` out of every later step and error, even where a server echoes it.
    pub fn conceal(&self, secret: &SecretString) {
        remember(&mut self.0.lock().issued, secret);
    }

    /// As `conceal`, for an entry's own secrets, which rotating tokens must not push out.
    pub fn conceal_configured(&self, secret: &SecretString) {
        remember(&mut self.0.lock().configured, secret);
    }

    pub fn redact(&self, text: &str) -> String {
        let records = self.0.lock();
        let secrets = records.configured.iter().chain(&records.issued);
        let mut found: Vec<&str> =
            secrets.map(ExposeSecret::expose_secret).filter(|secret| text.contains(secret)).collect();
        // Longest first, so that a secret that holds another goes whole.
        found.sort_unstable_by_key(|secret| std::cmp::Reverse(secret.len()));
        found.into_iter().fold(text.to_owned(), |text, secret| text.replace(secret, "[redacted]"))
    }

    pub fn redact_error(&self, error: Error) -> Error {
        Error { message: self.redact(&error.message), ..error }
    }

    pub fn step(&self, phase: &str, detail: impl Display) {
        self.record(phase, None, None, &detail);
    }

    pub fn http(&self, phase: &str, url: &Url, status: Option<u16>, detail: impl Display) {
        self.record(phase, Some(self.redact(&printable_url(url))), status, &detail);
    }

    pub fn steps(&self) -> Vec<Step> {
        self.0.lock().steps.iter().cloned().collect()
    }

    fn record(&self, phase: &str, url: Option<String>, status: Option<u16>, detail: &dyn Display) {
        let detail = excerpt(&self.redact(&detail.to_string()), MAX_DETAIL_BYTES);
        let step = Step { at: now_ms(), phase: phase.to_owned(), url, status, detail };
        push_bounded(&mut self.0.lock().steps, step, MAX_STEPS);
    }
}

/// A URL without its user, query and fragment, which often hold keys.
pub fn printable_url(url: &Url) -> String {
    format!("{}://{}", url.scheme(), &url[Position::BeforeHost..Position::AfterPath])
}

/// At most `max_bytes` of `text`, with an ellipsis where it was cut. Redact first: a cut secret is not recognised.
pub fn excerpt(text: &str, max_bytes: usize) -> String {
    if text.len() <= max_bytes {
        text.to_owned()
    } else {
        format!("{}…", &text[..text.floor_char_boundary(max_bytes)])
    }
}

fn remember(secrets: &mut VecDeque<SecretString>, secret: &SecretString) {
    let text = secret.expose_secret();
    if text.len() >= MIN_SECRET_BYTES {
        secrets.retain(|known| known.expose_secret() != text);
        push_bounded(secrets, secret.clone(), MAX_SECRETS);
    }
}

fn push_bounded<T>(queue: &mut VecDeque<T>, item: T, limit: usize) {
    if queue.len() == limit {
        queue.pop_front();
    }
    queue.push_back(item);
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_step_holds_no_secret() {
        let log = Log::default();
        log.conceal(&"hunter2".into());
        log.conceal(&"hunter2-and-more".into());
        let url = "https://user:pass@example.com/hunter2/mcp?key=k#f".parse().unwrap();
        log.http("connect", &url, Some(401), "refused hunter2-and-more");
        let step = &log.steps()[0];
        assert_eq!(step.url.as_deref(), Some("https://example.com/[redacted]/mcp"));
        assert_eq!(step.detail, "refused [redacted]");
    }

    #[test]
    fn a_configured_secret_outlasts_any_number_of_tokens() {
        let log = Log::default();
        log.conceal_configured(&"api-key".into());
        (0..=MAX_SECRETS).for_each(|count| log.conceal(&format!("token-{count}").into()));
        assert_eq!(log.redact("api-key"), "[redacted]");
    }

    #[test]
    fn only_the_latest_steps_are_kept() {
        let log = Log::default();
        (0..=MAX_STEPS).for_each(|count| log.step("stderr", count));
        assert_eq!(log.steps().len(), MAX_STEPS);
        assert_eq!(log.steps()[0].detail, "1");
    }
}
