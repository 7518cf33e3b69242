//! Ending a login, here and at the provider (RFC 7009).

use std::sync::Arc;

use super::Authenticator;
use super::grant::Grant;
use super::save::remove_grant;
use super::wire::Form;
use crate::error::Result;

impl Authenticator {
    /// Forgets the grant, whatever the provider says. Returns whether the provider revoked it.
    pub async fn logout(self: &Arc<Self>) -> Result<bool> {
        let this = Arc::clone(self);
        let Some(grant) = tokio::spawn(async move { this.forget().await }).await?? else { return Ok(false) };
        let revoked = self.revoke(&grant).await.inspect_err(|error| self.log.step("revoke", error));
        Ok(revoked.unwrap_or(false))
    }

    async fn forget(self: &Arc<Self>) -> Result<Option<Arc<Grant>>> {
        let mut turn = self.turn.lock().await;
        // Under the lock, so that a refresh in another process cannot bring the file back.
        let removed = async {
            if !self.grant_file.exists() {
                return Ok(self.grant());
            }
            self.lock_file(&mut turn).await?;
            let grant = self.newest_grant(&mut turn).await?;
            remove_grant(&self.grant_file).map(|()| grant)
        };
        let removed = removed.await;
        if removed.is_ok() {
            self.log.step("logout", "Signed out.");
            self.change(|state| {
                state.abort_login();
                state.set_grant(None);
                state.save_error = None;
                state.shortfall = None;
            });
        }
        self.end_turn(&mut turn);
        removed
    }

    async fn revoke(&self, grant: &Grant) -> Result<bool> {
        let Some(grant) = self.with_endpoints(grant).await? else { return Ok(false) };
        let Some(endpoint) = &grant.revocation_endpoint else { return Ok(false) };
        let client = self.client_of(&grant)?;
        let revoke = async |kind, token| {
            let form = Form::default().with_secret("token", token).with("token_type_hint", kind);
            let reply = self.fetch("revoke", self.client_request(endpoint, &client, form)?).await?;
            Result::<bool>::Ok(reply.status.is_success())
        };
        let Some(refresh_token) = grant.refresh_token() else {
            return revoke("access_token", &grant.access_token).await;
        };
        // Revoking the refresh token should end the access token too, but providers need not do that.
        let revoked = revoke("refresh_token", refresh_token).await?;
        let _ = revoke("access_token", &grant.access_token).await;
        Ok(revoked)
    }
}
