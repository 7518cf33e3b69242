//! The entry's own secrets. They come from variables and files, so they can change while the entry does not.

use http::HeaderMap;
use http::header::AUTHORIZATION;
use reqwest::Request;

use super::Authenticator;
use super::secret::Secret;
use crate::entry::{HttpEndpoint, OAuthSettings};
use crate::error::{Code, Error, Result};

#[derive(Clone, Default, PartialEq)]
pub struct Credentials {
    pub client_secret: Option<Secret>,
    pub idp_client_secret: Option<Secret>,
    private_key: Option<Secret>,
    assertion: Option<Secret>,
    headers: HeaderMap,
}

impl Authenticator {
    /// Takes the secrets of the entry as it was just resolved.
    pub fn use_credentials(&self, endpoint: &HttpEndpoint) {
        let OAuthSettings { client_secret, idp_client_secret, private_key, assertion, .. } =
            *endpoint.oauth.clone().unwrap_or_default();
        let [client_secret, idp_client_secret, private_key, assertion] =
            [client_secret, idp_client_secret, private_key, assertion].map(|secret| secret.map(Secret::from));
        let mut headers = endpoint.headers.clone();
        headers.remove(AUTHORIZATION);
        let credentials = Credentials { client_secret, idp_client_secret, private_key, assertion, headers };
        if std::mem::replace(&mut *self.credentials.lock(), credentials.clone()) != credentials {
            self.state.lock().renewal_failure = None;
        }
    }

    pub(super) fn credentials(&self) -> Credentials {
        self.credentials.lock().clone()
    }

    /// A gateway that wants the entry's headers wants them on every path of the server's origin. No other sees them.
    pub(super) fn with_entry_headers(&self, mut request: Request) -> Request {
        if request.url().origin() == self.url.origin() {
            let own = std::mem::replace(request.headers_mut(), self.credentials().headers);
            request.headers_mut().extend(own);
        }
        request
    }

    pub(super) fn has_private_key(&self) -> bool {
        self.credentials().private_key.is_some() || self.settings.overrides.private_key_file.is_some()
    }

    pub(super) fn private_key(&self) -> Result<Secret> {
        secret_from("privateKey", self.credentials().private_key, self.settings.overrides.private_key_file.as_deref())
    }

    pub(super) fn assertion(&self) -> Result<Secret> {
        secret_from("assertion", self.credentials().assertion, self.settings.overrides.assertion_file.as_deref())
    }
}

/// What `oauth.<setting>Env` or `oauth.<setting>File` gives. A file is read at each use, since it may rotate.
fn secret_from(setting: &str, value: Option<Secret>, file: Option<&str>) -> Result<Secret> {
    match (value, file) {
        (Some(value), _) => Ok(value),
        (None, Some(file)) => match std::fs::read_to_string(file) {
            Ok(text) => Ok(text.trim().into()),
            Err(cause) => Err(Error::storage("read", file.as_ref(), &cause).in_field(format!("oauth.{setting}File"))),
        },
        (None, None) => Err(missing(&format!("oauth.{setting}Env"))),
    }
}

pub fn missing(field: &str) -> Error {
    Error::new(Code::InvalidConfig, format!("This way of signing in needs `{field}`"))
        .next_step("Add it to the entry")
        .in_field(field)
}
