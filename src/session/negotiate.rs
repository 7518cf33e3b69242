//! Finding out which transport and which era a server speaks.

use std::ops::Deref;
use std::path::PathBuf;
use std::pin::pin;
use std::sync::Arc;
use std::time::Duration;

use http::StatusCode;
use tokio::time::timeout;

use super::ConnectOptions;
use super::connection::Connection;
use super::dialect::shared_legacy_revision;
use super::router::Router;
use super::terms::{Terms, is_modern};
use crate::entry::{Endpoint, Era, HttpEndpoint, StdioEndpoint, TransportKind};
use crate::error::{Code, Error, Result};
use crate::transport::{Fault, LegacySse, Remote, RpcError, Stdio, Streamable, Transport, Wiring};

/// How long the probe has to itself. After that `initialize` is sent too, and either may still be answered.
const STDIO_PROBE_WAIT: Duration = Duration::from_secs(2);
const HTTP_PROBE_WAIT: Duration = Duration::from_secs(10);
/// For a server that was modern last time, silence is far more likely a slow start.
const KNOWN_PROBE_WAIT: Duration = Duration::from_secs(30);
/// How long a server that has answered the probe gets to answer the handshake that followed it.
const HANDSHAKE_GRACE: Duration = Duration::from_secs(5);
/// How long a server that has answered the handshake gets to answer the probe that came before it.
const PROBE_GRACE: Duration = Duration::from_millis(250);
/// A package runner may have to download the server first, and stopping it discards the download.
const STDIO_START_TIMEOUT: Duration = Duration::from_secs(120);
pub const HTTP_START_TIMEOUT: Duration = Duration::from_secs(60);

/// Owns a connection, which ends when this is dropped.
pub struct Link(Arc<Connection>);

impl Deref for Link {
    type Target = Arc<Connection>;

    fn deref(&self) -> &Arc<Connection> {
        &self.0
    }
}

impl Drop for Link {
    fn drop(&mut self) {
        self.0.abandon();
    }
}

pub struct Negotiation<'a> {
    pub options: &'a ConnectOptions,
    pub root: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq)]
enum Opening {
    Probe(Duration),
    Only(Era),
}

impl Negotiation<'_> {
    pub async fn run(&self) -> Result<Link> {
        let connected = match &self.options.endpoint {
            Endpoint::Stdio(endpoint) => self.over_stdio(endpoint).await,
            Endpoint::Http(endpoint) => within(HTTP_START_TIMEOUT, self.over_http(endpoint)).await,
        };
        let link = connected.map_err(|fault| self.explain(fault))?;
        link.listen().await;
        Ok(link)
    }

    async fn over_stdio(&self, endpoint: &StdioEndpoint) -> Result<Link, Fault> {
        let attempt = async |opening| {
            let start =
                async |wiring| Ok(Transport::Stdio(Stdio::start(endpoint, &self.options.launcher, wiring).await?));
            let link = self.open(start).await?;
            let agreed = within(STDIO_START_TIMEOUT, agree(&link, opening)).await;
            // The exit status and last words of a server that died say more than the request that it left.
            let agreed = agreed.map_err(|fault| match link.router.cause_of_closing() {
                Some(cause) => {
                    cause.clone().next_step("Check in a terminal that the command runs an MCP server").into()
                }
                None => fault,
            });
            if agreed.is_err() {
                link.close().await;
            }
            Ok::<_, Fault>(agreed.map(|()| link))
        };
        let opening = self.opening(STDIO_PROBE_WAIT);
        match attempt(opening).await? {
            Ok(link) if link.terms().second_best => {
                self.options.log.step("probe", "The server speaks both eras. Starting again, in the modern one.");
                link.close().await;
                attempt(Opening::Only(Era::Modern)).await?
            }
            Err(fault) if self.options.era.is_some() || fault.error.code == Code::LimitExceeded => Err(fault),
            Err(fault) if matches!(opening, Opening::Probe(_)) && fault.error.code != Code::InitializeFailed => {
                self.options.log.step("probe", format!("{} Starting again, without the probe.", fault.error));
                attempt(Opening::Only(Era::Legacy)).await?
            }
            Err(fault) if opening == Opening::Only(Era::Legacy) && fault.rpc.is_some() => {
                attempt(Opening::Probe(KNOWN_PROBE_WAIT)).await?
            }
            other => other,
        }
    }

    async fn over_http(&self, endpoint: &HttpEndpoint) -> Result<Link, Fault> {
        let ConnectOptions { http, auth, log, era, remembered, .. } = self.options;
        let (url, headers) = (endpoint.url.clone(), endpoint.headers.clone());
        log.http("connect", &url, None, "Connecting");
        let remote = Remote { url, headers, http: http.clone(), auth: auth.clone(), log: log.clone() };
        if *era == Some(Era::Modern) {
            return self.over_streamable(&remote).await;
        }
        let sse_first = remembered.as_ref().map_or(endpoint.prefers_sse, |it| it.transport == TransportKind::Sse);
        let attempt = async |sse| if sse { self.over_sse(&remote).await } else { self.over_streamable(&remote).await };
        match attempt(sse_first).await {
            Err(first) if suggests_other_transport(&first) => attempt(!sse_first).await.map_err(|second| {
                // Where both were turned away, the first refusal is the one about the server that was expected.
                if suggests_other_transport(&second) { first } else { second }
            }),
            other => other,
        }
    }

    async fn over_streamable(&self, remote: &Remote) -> Result<Link, Fault> {
        let link = self.open(async |wiring| Ok(Transport::Streamable(Streamable::new(remote.clone(), wiring)))).await?;
        let opening = self.opening(HTTP_PROBE_WAIT);
        let remembered_legacy = self.options.era.is_none() && opening == Opening::Only(Era::Legacy);
        match agree(&link, opening).await {
            Err(fault) if remembered_legacy && (fault.rpc.is_some() || suggests_other_transport(&fault)) => {
                agree(&link, Opening::Probe(HTTP_PROBE_WAIT)).await?;
            }
            other => other?,
        }
        Ok(link)
    }

    async fn over_sse(&self, remote: &Remote) -> Result<Link, Fault> {
        let link = self.open(async |wiring| Ok(Transport::LegacySse(LegacySse::open(remote.clone(), wiring).await?)));
        let link = link.await?;
        agree(&link, Opening::Only(Era::Legacy)).await?;
        Ok(link)
    }

    async fn open(&self, transport: impl AsyncFnOnce(Wiring) -> Result<Transport, Fault>) -> Result<Link, Fault> {
        let (router, questions) =
            Router::new(self.root.clone(), self.options.log.clone(), self.options.on_list_changed.clone());
        let link = Link(Connection::new(transport(router.wiring()).await?, router));
        link.router.tasks.spawn(link.0.clone().answer_all(questions));
        Ok(link)
    }

    fn opening(&self, probe_wait: Duration) -> Opening {
        let remembered = self.options.remembered.as_ref().filter(|dialect| !dialect.tentative);
        match (self.options.era, remembered.map(|dialect| dialect.era)) {
            (Some(era), _) | (None, Some(era @ Era::Legacy)) => Opening::Only(era),
            (None, Some(Era::Modern)) => Opening::Probe(KNOWN_PROBE_WAIT),
            (None, None) => Opening::Probe(probe_wait),
        }
    }

    fn explain(&self, fault: Fault) -> Error {
        let login = self.options.auth.as_ref().filter(|_| fault.status == Some(StatusCode::FORBIDDEN));
        let error = match (fault.error.code, login) {
            (_, Some(auth)) => auth.forbidden(),
            (Code::RpcError, _) => Error::new(Code::InitializeFailed, "The server refused the handshake")
                .next_step(fault.error)
                .next_step("Check the entry, and the server's own log"),
            // A handshake runs nothing, so there is no outcome to be unsure of.
            (Code::OutcomeUnknown, _) => Error { code: Code::InitializeFailed, ..fault.error },
            _ => fault.error,
        };
        self.options.log.redact_error(error)
    }
}

async fn agree(connection: &Arc<Connection>, opening: Opening) -> Result<(), Fault> {
    let terms = match opening {
        Opening::Probe(wait) => probe(connection, wait).await?,
        Opening::Only(Era::Legacy) => connection.initialize().await?,
        Opening::Only(Era::Modern) => connection.discover().await?.ok_or_else(|| {
            Error::new(Code::InitializeFailed, "The server does not speak the modern protocol")
                .next_step("Remove `era` from its entry")
        })?,
    };
    connection.agree(terms);
    Ok(())
}

async fn probe(connection: &Arc<Connection>, wait: Duration) -> Result<Terms, Fault> {
    let log = &connection.router.log;
    let mut discovery = pin!(connection.discover());
    let fault = match timeout(wait, &mut discovery).await {
        Ok(Ok(Some(terms))) => return Ok(terms),
        Ok(Ok(None)) => return connection.initialize().await,
        Ok(Err(fault)) => fault,
        Err(_) => {
            log.step("probe", "No answer yet; sending the legacy handshake too");
            return race(connection, discovery, wait).await;
        }
    };
    log.step("probe", &fault.error);
    let outage = fault.status.is_some_and(|it| it.is_server_error()) || fault.error.code == Code::OutcomeUnknown;
    let refused = matches!(fault.error.code, Code::RpcError | Code::HttpError | Code::ParseError);
    match fault.rpc.as_deref().filter(|rpc| is_modern(rpc)) {
        Some(rpc) if shared_legacy_revision(&rpc.data["supported"]).is_some() => connection.initialize().await,
        Some(rpc) if rpc.code == RpcError::UNSUPPORTED_VERSION => {
            Err(connection.no_shared_revision(&rpc.data["supported"]).into())
        }
        Some(_) => Err(Fault { error: Error { code: Code::InitializeFailed, ..fault.error }, ..fault }),
        None if fault.status == Some(StatusCode::TOO_MANY_REQUESTS) => Err(fault),
        // Legacy servers do crash on a method that they do not know, but so does any server in an outage.
        None if outage => connection.initialize().await.map(tentative).map_err(|_| fault),
        None if refused => connection.initialize().await,
        None => Err(fault),
    }
}

/// A slow start looks like a legacy server's silence, so both openings are sent. A process that accepts both keeps to
/// the handshake; over HTTP each request stands alone.
async fn race(
    connection: &Arc<Connection>,
    discovery: impl Future<Output = Result<Option<Terms>, Fault>>,
    wait: Duration,
) -> Result<Terms, Fault> {
    let (mut discovery, mut handshake) = (pin!(discovery), pin!(connection.initialize()));
    let is_process = connection.transport.kind() == TransportKind::Stdio;
    let (modern, legacy) = tokio::select! {
        biased;
        discovered = &mut discovery => match discovered {
            Ok(Some(modern)) if !is_process => return Ok(modern),
            Ok(Some(modern)) => (Some(modern), within(HANDSHAKE_GRACE, handshake).await),
            _ => return handshake.await,
        },
        legacy = &mut handshake => {
            let grace = if legacy.is_ok() { PROBE_GRACE } else { wait };
            (within(grace, discovery).await.ok().flatten(), legacy)
        }
    };
    match (modern, legacy) {
        (Some(_), Ok(legacy)) if is_process => Ok(Terms { second_best: true, ..legacy }),
        (Some(modern), _) => Ok(modern),
        (None, legacy) if is_process => legacy,
        (None, legacy) => legacy.map(tentative),
    }
}

fn tentative(mut terms: Terms) -> Terms {
    terms.dialect.tentative = true;
    terms
}

fn suggests_other_transport(fault: &Fault) -> bool {
    let wrong_door = fault.status.is_some_and(|status| matches!(status.as_u16(), 400 | 404 | 405 | 406 | 415 | 501));
    (wrong_door || fault.error.code == Code::ParseError) && !fault.rpc.as_deref().is_some_and(is_modern)
}

pub async fn within<T>(limit: Duration, work: impl Future<Output = Result<T, Fault>>) -> Result<T, Fault> {
    timeout(limit, work).await.unwrap_or_else(|_| {
        let cause = format!("The server did not answer the handshake within {} s", limit.as_secs());
        Err(Error::new(Code::Timeout, cause)
            .next_step("Check that the entry names an MCP server, and see its log")
            .into())
    })
}

#[cfg(test)]
mod tests {
    use std::collections::HashMap;

    use tokio::net::TcpListener;

    use super::*;
    use crate::log::Log;
    use crate::net::Http;
    use crate::transport::child::Launcher;

    async fn failure_to_connect(endpoint: Endpoint, era: Option<Era>) -> Error {
        let options = ConnectOptions {
            endpoint,
            era,
            remembered: None,
            http: Http::new(&HashMap::new()),
            auth: None,
            launcher: Launcher::new(std::env::vars().collect()),
            log: Log::default(),
            workspace: None,
            on_list_changed: Arc::new(|| {}),
        };
        Negotiation { options: &options, root: None }.run().await.err().expect("it connected")
    }

    #[tokio::test]
    async fn an_http_server_that_never_answers_is_given_up_on() {
        let listener = TcpListener::bind("127.0.0.1:0").await.unwrap();
        let url = format!("http://{}/mcp", listener.local_addr().unwrap()).parse().unwrap();
        let endpoint = HttpEndpoint { url, prefers_sse: false, headers: Default::default(), oauth: None };
        let stay_silent = async {
            let (socket, _) = listener.accept().await.unwrap();
            socket.readable().await.unwrap();
            tokio::time::pause();
            socket
        };
        let (error, _socket) =
            tokio::join!(failure_to_connect(Endpoint::Http(endpoint), Some(Era::Legacy)), stay_silent);
        assert_eq!(error.code, Code::Timeout);
        assert!(error.message.contains("handshake within 60 s"), "{error}");
    }

    #[cfg(unix)]
    #[tokio::test(start_paused = true)]
    async fn a_process_that_never_answers_gets_two_starts() {
        let args = ["-c", "cat >/dev/null"].map(str::to_owned).into();
        let endpoint = StdioEndpoint { command: "/bin/sh".into(), args, env: Vec::new(), cwd: "/".into() };
        let began = tokio::time::Instant::now();
        let error = failure_to_connect(Endpoint::Stdio(endpoint), None).await;
        assert_eq!(error.code, Code::Timeout);
        assert!(error.message.contains("handshake within 120 s"), "{error}");
        assert_eq!(began.elapsed().as_secs() / STDIO_START_TIMEOUT.as_secs(), 2);
    }
}
