//! The authorization code flow with PKCE (RFC 6749 section 4.1, RFC 7636, RFC 9207).

use std::collections::HashMap;
use std::sync::Arc;

use tokio::sync::OnceCell;
use tokio_util::sync::CancellationToken;
use url::{Url, form_urlencoded};

use super::Authenticator;
use super::client::{AuthMethod, Client};
use super::discovery::{Provider, lacks};
use super::grant::Grant;
use super::login::{Login, denied, exchange_failed};
use super::scope::OFFLINE_ACCESS;
use super::secret::{Secret, random_text, s256};
use super::token::TokenRequest;
use super::wire::Form;
use crate::error::{Code, Error, Result};

type Parameters = HashMap<String, String>;

pub struct CodeFlow {
    /// Only the hash of `state` is compared, so that timing tells a guesser nothing.
    state_hash: String,
    verifier: Secret,
    redirect_uri: String,
    token_endpoint: Url,
    promises_iss: bool,
    client: Client,
    grant: Grant,
    /// A code is redeemed once, even if the redirect arrives twice: a second try would revoke its tokens.
    outcome: OnceCell<Result<()>>,
}

impl Authenticator {
    pub(super) async fn start_code_flow(
        self: &Arc<Self>,
        provider: &Provider,
        callback: Option<&str>,
        ended: &CancellationToken,
    ) -> Result<(Login, CodeFlow)> {
        let mut url = self.authorize_endpoint(provider)?;
        let configured = self.configured_client(provider)?;
        if configured.is_none() && provider.registration_endpoint.is_none() {
            return Err(self.no_client(provider));
        }
        let proven = self.proven_client(provider);
        let proven_uri = proven.as_ref().and_then(|client| client.registration.as_ref()?.redirect_uri.clone());
        let redirect_uri = self.receive_redirect(callback, proven_uri.as_deref(), ended).await?;
        let client = match configured.or(proven.filter(|_| proven_uri.as_ref() == Some(&redirect_uri))) {
            Some(client) => client,
            None => self.register(provider, Some(&redirect_uri)).await?,
        };

        let (state, verifier) = (random_text()?, random_text()?);
        let scope = self.login_scope(provider);
        // OpenID providers ignore `offline_access` unless consent is asked for (OpenID Connect Core section 11).
        let asks_consent = self.settings.overrides.prompt_consent != Some(false)
            && scope.as_ref().is_some_and(|scope| scope.split(' ').any(|scope| scope == OFFLINE_ACCESS));
        let query = Form::default()
            .with("response_type", "code")
            .with("client_id", client.id.as_deref())
            .with("redirect_uri", &*redirect_uri)
            .with("state", &*state)
            .with("code_challenge", &*s256(&verifier))
            .with("code_challenge_method", "S256")
            .with("scope", scope.as_deref())
            .with("resource", provider.resource.as_deref())
            .with("prompt", asks_consent.then_some("consent"));
        url.query_pairs_mut().extend_pairs(query.pairs());

        let login = Login { authorize_url: url.into(), redirect_uri: Some(redirect_uri.clone()), ..Login::default() };
        let flow = CodeFlow {
            state_hash: s256(&state),
            verifier: verifier.into(),
            redirect_uri,
            token_endpoint: provider.token_endpoint.clone(),
            promises_iss: provider.metadata.flag("authorization_response_iss_parameter_supported"),
            grant: self.blank_grant(provider, &client, scope)?,
            client,
            outcome: OnceCell::new(),
        };
        Ok((login, flow))
    }

    fn authorize_endpoint(&self, provider: &Provider) -> Result<Url> {
        let field = "oauth.authorizeEndpoint";
        let url = provider.authorize_endpoint.clone().ok_or_else(|| lacks("login page", field))?;
        self.http_for(&url).check(&url)?;
        let is_published =
            provider.metadata.text("issuer").is_some() && self.settings.overrides.authorize_endpoint.is_none();
        if is_published && !provider.metadata.list("code_challenge_methods_supported").contains(&"S256") {
            return Err(Error::new(Code::DiscoveryFailed, "The provider does not say that it supports PKCE with S256")
                .next_step(format!("If you know that it does, set `{field}` to {}", self.quote(url.as_str())))
                .in_field(field));
        }
        Ok(url)
    }

    /// Whether `redirect` answers the pending login.
    pub fn expects(&self, redirect: &str) -> bool {
        let state = self.state();
        let flow = state.pending.as_ref().and_then(|pending| pending.code_flow.as_ref());
        flow.is_some_and(|flow| flow.is_answered_by(&parameters(redirect)))
    }

    /// Finishes the pending login with the address that the provider redirected to, or with its query.
    pub async fn complete(self: &Arc<Self>, redirect: &str) -> Result<()> {
        let (this, parameters) = (Arc::clone(self), parameters(redirect));
        // In a task of its own, so that closing the browser's tab does not lose a redeemed code.
        tokio::spawn(async move { this.complete_with(&parameters).await }).await?
    }

    async fn complete_with(self: &Arc<Self>, parameters: &Parameters) -> Result<()> {
        let pending = self.state().pending.clone();
        let answered = pending.as_ref().and_then(|pending| Some((pending, pending.code_flow.as_ref()?)));
        // Anyone can send a request here, so one that is not the provider's answer leaves the login pending.
        let Some((pending, flow)) = answered.filter(|(_, flow)| flow.is_answered_by(parameters)) else {
            return Err(Error::new(Code::StateMismatch, "This address does not belong to a login in progress")
                .next_step("Use the newest login link, or start the login again"));
        };
        if !parameters.contains_key("code") && !parameters.contains_key("error") {
            return Err(Error::new(Code::MissingCode, "The address holds no authorization code")
                .next_step("Sign in first, then use the whole address of the page that you end on"));
        }
        let finish = || async { self.finish_login(pending, self.redeem(flow, parameters).await).await };
        flow.outcome.get_or_init(finish).await.clone()
    }

    async fn redeem(&self, flow: &CodeFlow, parameters: &Parameters) -> Result<Grant> {
        let parameter = |name: &str| parameters.get(name).map(String::as_str);
        if let Some(issuer) = &flow.grant.issuer
            && parameter("iss").map_or(flow.promises_iss, |named| named != issuer)
        {
            // The rest of such an answer is a stranger's text, so none of it is shown.
            let cause = format!("The answer to the login does not name {} as its issuer", self.quote(issuer));
            return Err(Error::new(Code::IssuerMismatch, cause)
                .next_step("Start the login again, and tell the server's operator if this recurs"));
        }
        if let Some(error) = parameter("error") {
            return Err(denied(
                error,
                &self.oauth_error(Some(error), parameter("error_description")).unwrap_or_default(),
            ));
        }

        let form = Form::default()
            .with("grant_type", "authorization_code")
            .with_secret("code", &parameter("code").unwrap_or_default().into())
            .with_secret("code_verifier", &flow.verifier)
            .with("redirect_uri", &*flow.redirect_uri)
            .with("resource", flow.grant.resource.as_deref());
        // Providers often misstate how they take a secret. Failing to authenticate does not spend the code.
        let is_open = flow.client.secret.is_some() && self.settings.overrides.token_endpoint_auth_method.is_none();
        let methods = [AuthMethod::ClientSecretBasic, AuthMethod::ClientSecretPost, AuthMethod::None];
        let mut others = methods.into_iter().filter(|method| is_open && *method != flow.client.method);
        let mut client = flow.client.clone();
        loop {
            let (endpoint, dpop_key) = (&flow.token_endpoint, flow.grant.dpop_key.as_ref());
            let request = TokenRequest { phase: "token", endpoint, client: &client, form: &form, dpop_key };
            match (self.request_tokens(&request).await, others.next()) {
                (Ok(tokens), _) => {
                    return Ok(Grant { auth_method: Some(client.method), ..flow.grant.clone() }.with_tokens(tokens));
                }
                (Err(error), Some(method)) if error.is("invalid_client") => client.method = method,
                (Err(error), _) => return Err(exchange_failed(error)),
            }
        }
    }
}

impl CodeFlow {
    fn is_answered_by(&self, parameters: &Parameters) -> bool {
        parameters.get("state").is_some_and(|state| s256(state) == self.state_hash)
    }
}

/// The query of an address as a person pastes it: perhaps in quotes, without its scheme, or with a fragment.
fn parameters(redirect: &str) -> Parameters {
    let redirect = redirect.trim().trim_matches(['"', '\'', '`', '<', '>']);
    let redirect = redirect.split_once('#').map_or(redirect, |(before, _)| before);
    let query = redirect.split_once('?').map_or(redirect, |(_, query)| query);
    form_urlencoded::parse(query.as_bytes()).into_owned().collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_redirect_is_read_however_it_was_pasted() {
        let expected = Parameters::from([("code".into(), "a/b".into()), ("state".into(), "s".into())]);
        for pasted in
            [" <http://127.0.0.1:1/cb?code=a%2Fb&state=s>\n", "127.0.0.1/cb?code=a%2Fb&state=s#_=_", "code=a/b&state=s"]
        {
            assert_eq!(parameters(pasted), expected, "{pasted}");
        }
    }
}
