//! Proof that we hold the key a token is bound to (RFC 9449).

use base64::Engine;
use base64::prelude::BASE64_URL_SAFE_NO_PAD;
use http::HeaderMap;
use reqwest::Request;
use ring::rand::SystemRandom;
use ring::signature::{ECDSA_P256_SHA256_FIXED_SIGNING as P256, EcdsaKeyPair, KeyPair};
use serde_json::json;
use url::Url;

use super::Authenticator;
use super::discovery::Provider;
use super::jwt::SigningKey;
use super::secret::{Secret, base64url, random_text, s256};
use super::wire::sensitive_header;
use crate::clock::now_ms;
use crate::error::{Code, Error, Result};
use crate::log::printable_url;

impl Authenticator {
    /// A key for a new grant, if the entry asks for DPoP or the server demands it.
    pub(super) fn new_dpop_key(&self, provider: &Provider) -> Result<Option<Secret>> {
        if !self.settings.overrides.dpop.unwrap_or(provider.demands_dpop) {
            return Ok(None);
        }
        let key = EcdsaKeyPair::generate_pkcs8(&P256, &SystemRandom::new()).map_err(Error::internal)?;
        Ok(Some(base64url(key).into()))
    }

    pub(super) fn add_proof(&self, request: &mut Request, key: &Secret, access_token: Option<&Secret>) -> Result<()> {
        let pkcs8 = BASE64_URL_SAFE_NO_PAD.decode(key.expose()).unwrap_or_default();
        let pair = EcdsaKeyPair::from_pkcs8(&P256, &pkcs8, &SystemRandom::new())
            .map_err(|_| self.login_needed(Code::NotAuthorized, "The stored DPoP key is damaged"))?;
        // An uncompressed point is a tag byte, then both coordinates.
        let (x, y) = pair.public_key().as_ref()[1..].split_at(32);
        let jwk = json!({ "kty": "EC", "crv": "P-256", "x": base64url(x), "y": base64url(y) });
        let mut claims = json!({
            "jti": random_text()?,
            "htm": request.method().as_str(),
            "htu": printable_url(request.url()),
            "iat": now_ms() / 1000,
        });
        if let Some(token) = access_token {
            claims["ath"] = s256(token.expose()).into();
        }
        if let Some(nonce) = self.state().dpop_nonces.get(&request.url().origin()) {
            claims["nonce"] = nonce.as_str().into();
        }
        let proof = SigningKey::es256(pair).sign(json!({ "typ": "dpop+jwt", "jwk": jwk }), &claims)?;
        request.headers_mut().insert("dpop", sensitive_header(proof.expose())?);
        Ok(())
    }

    pub(super) fn keep_nonce(&self, url: &Url, headers: &HeaderMap) {
        if let Some(nonce) = headers.get("dpop-nonce").and_then(|nonce| nonce.to_str().ok()) {
            self.state().dpop_nonces.insert(url.origin(), nonce.to_owned());
        }
    }
}
