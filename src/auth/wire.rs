//! One request to a provider: bounded in time and size, logged, and with its secrets concealed before it is sent.

use std::time::Duration;

use bytes::Bytes;
use http::header::{ACCEPT, CONTENT_TYPE};
use http::{HeaderMap, HeaderValue, Method, StatusCode};
use reqwest::Request;
use serde_json::{Map, Value};
use url::{Url, form_urlencoded};

use super::Authenticator;
use super::secret::Secret;
use crate::error::{Code, Error, Result};
use crate::log::{excerpt, printable_url};
use crate::net::{self, Http};

const DEFAULT_TIMEOUT: Duration = Duration::from_secs(30);
const MAX_REPLY_BYTES: usize = 1 << 20;
const MAX_QUOTE_BYTES: usize = 300;

pub struct Reply {
    /// Where the reply came from, after any redirect.
    pub url: Url,
    pub status: StatusCode,
    pub headers: HeaderMap,
    pub body: Bytes,
}

impl Reply {
    /// Sends `request` and reads the whole reply.
    pub async fn fetch(http: &Http, request: Request, timeout: Option<Duration>) -> Result<Self> {
        let url = request.url().clone();
        within(timeout, &url, async {
            let response = http.send(request).await?;
            let (url, status, headers) = (response.url().clone(), response.status(), response.headers().clone());
            Ok(Self { url, status, headers, body: net::read_body(response, MAX_REPLY_BYTES).await? })
        })
        .await
    }

    /// The members of a JSON body or, as some token endpoints send instead, of a form.
    pub fn fields(&self) -> Fields {
        Fields(serde_json::from_slice(&self.body).unwrap_or_else(|_| {
            form_urlencoded::parse(&self.body).map(|(name, value)| (name.into_owned(), value.into())).collect()
        }))
    }

    pub fn media_type(&self) -> String {
        net::media_type(self.headers.get(CONTENT_TYPE)).to_ascii_lowercase()
    }

    /// The provider is in trouble, so the reply says nothing about the request.
    pub fn is_outage(&self) -> bool {
        self.status.is_server_error() || matches!(self.status.as_u16(), 408 | 429)
    }
}

/// A provider's reply, read leniently: a member of the wrong type, or an empty one, is absent.
#[derive(Default)]
pub struct Fields(pub Map<String, Value>);

impl Fields {
    pub fn text(&self, name: &str) -> Option<&str> {
        self.0.get(name)?.as_str().filter(|text| !text.is_empty())
    }

    pub fn list(&self, name: &str) -> Vec<&str> {
        self.0.get(name).and_then(Value::as_array).into_iter().flatten().filter_map(Value::as_str).collect()
    }

    pub fn flag(&self, name: &str) -> bool {
        self.0.get(name) == Some(&Value::Bool(true))
    }

    /// A positive count of seconds, given as a number or as text, in milliseconds.
    pub fn seconds_as_ms(&self, name: &str) -> Option<u64> {
        let seconds = self.0.get(name)?.as_f64().or_else(|| self.text(name)?.trim().parse().ok())?;
        // Capped at a thousand years, so that any expiry is a date that JavaScript can hold.
        (seconds > 0.0).then(|| (seconds.min(3e10) * 1000.0) as u64)
    }
}

#[derive(Clone, Default)]
pub struct Form {
    pairs: Vec<(&'static str, Secret)>,
    secrets: Vec<Secret>,
}

impl Form {
    /// Adds a parameter, unless its value is `None`.
    pub fn with<'a>(mut self, name: &'static str, value: impl Into<Option<&'a str>>) -> Self {
        self.pairs.extend(value.into().map(|value| (name, value.into())));
        self
    }

    pub fn with_secret(mut self, name: &'static str, value: &Secret) -> Self {
        self.secrets.push(value.clone());
        self.with(name, value.expose())
    }

    pub fn pairs(&self) -> impl Iterator<Item = (&str, &str)> {
        self.pairs.iter().map(|(name, value)| (*name, value.expose()))
    }
}

pub async fn within<T>(timeout: Option<Duration>, url: &Url, exchange: impl Future<Output = Result<T>>) -> Result<T> {
    let timeout = timeout.unwrap_or(DEFAULT_TIMEOUT);
    tokio::time::timeout(timeout, exchange).await.unwrap_or_else(|_| {
        Err(Error::new(Code::Timeout, format!("{} did not answer within {timeout:?}", printable_url(url)))
            .next_step("Check the network, then try again"))
    })
}

pub fn form_encoded(text: &str) -> String {
    form_urlencoded::byte_serialize(text.as_bytes()).collect()
}

pub fn get(url: &Url) -> Request {
    let mut request = Request::new(Method::GET, url.clone());
    request.headers_mut().insert(ACCEPT, HeaderValue::from_static("application/json"));
    request
}

pub fn post(url: &Url, content_type: &'static str, body: String) -> Request {
    let mut request = get(url);
    *request.method_mut() = Method::POST;
    request.headers_mut().insert(CONTENT_TYPE, HeaderValue::from_static(content_type));
    *request.body_mut() = Some(body.into());
    request
}

pub fn sensitive_header(value: &str) -> Result<HeaderValue> {
    let mut value = HeaderValue::from_str(value).map_err(|_| {
        Error::new(Code::NotAuthorized, "The stored token cannot go in an HTTP header").next_step("Sign in again")
    })?;
    value.set_sensitive(true);
    Ok(value)
}

impl Authenticator {
    pub(super) fn form_request(&self, url: &Url, form: &Form) -> Request {
        for secret in &form.secrets {
            // A provider may echo the request as it was sent.
            secret.conceal_in(&self.log);
            self.log.conceal(&form_encoded(secret.expose()).into());
        }
        let body = form_urlencoded::Serializer::new(String::new()).extend_pairs(form.pairs()).finish();
        post(url, "application/x-www-form-urlencoded", body)
    }

    pub(super) async fn fetch(&self, phase: &str, request: Request) -> Result<Reply> {
        let url = request.url().clone();
        let outcome =
            Reply::fetch(&self.http_for(&url), self.with_entry_headers(request), self.request_timeout()).await;
        match &outcome {
            Ok(reply) => self.log.http(phase, &url, Some(reply.status.as_u16()), self.reason(reply)),
            Err(error) => self.log.http(phase, &url, None, error),
        }
        outcome.map_err(|error| self.log.redact_error(error))
    }

    pub(super) fn request_timeout(&self) -> Option<Duration> {
        self.settings.overrides.request_timeout_ms.map(Duration::from_millis)
    }

    /// The server's guard, except for a provider that the user named: that one may be private.
    pub(super) fn http_for(&self, url: &Url) -> Http {
        let overrides = &self.settings.overrides;
        let configured = [
            &overrides.issuer,
            &overrides.metadata_url,
            &overrides.authorize_endpoint,
            &overrides.token_endpoint,
            &overrides.registration_endpoint,
            &overrides.revocation_endpoint,
            &overrides.idp_issuer,
            &overrides.idp_token_endpoint,
        ];
        let mut named = configured.into_iter().flatten().filter_map(|address| Url::parse(address).ok());
        let is_secure = url.scheme() == "https" || net::is_loopback(url);
        if is_secure && named.any(|address| address.origin() == url.origin()) {
            self.http.for_server(url)
        } else {
            self.http.clone()
        }
    }

    /// The status with the OAuth error, if any. The rest of a reply may hold tokens, so it is never shown.
    pub(super) fn reason(&self, reply: &Reply) -> String {
        let fields = reply.fields();
        match self.oauth_error(fields.text("error"), fields.text("error_description")) {
            Some(error) => format!("HTTP {}, {error}", reply.status.as_u16()),
            None => format!("HTTP {}", reply.status),
        }
    }

    pub(super) fn oauth_error(&self, error: Option<&str>, description: Option<&str>) -> Option<String> {
        let parts: Vec<&str> = [error, description].into_iter().flatten().collect();
        (!parts.is_empty()).then(|| self.quote(&parts.join(": ")))
    }

    /// A peer's text, made fit for a message.
    pub(super) fn quote(&self, text: &str) -> String {
        excerpt(&self.log.redact(text), MAX_QUOTE_BYTES).replace(char::is_control, " ")
    }
}
