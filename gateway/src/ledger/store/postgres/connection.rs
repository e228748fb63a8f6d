//! A blocking connection to PostgreSQL, on which every wait has a time limit.

use std::error::Error as _;
use std::time::Duration;
use std::{io, iter, thread};

use tokio::runtime::{Builder, Handle, Runtime};
use tokio::task::JoinHandle;
use tokio::time::timeout;
use tokio_postgres::config::SslMode;
use tokio_postgres::error::Severity;
use tokio_postgres::{Client, Config};
use tokio_postgres_rustls::MakeRustlsConnect;

use super::tls;
use super::url::Url;
use crate::ledger::error::{Cause, Kind};
use crate::ledger::store::{Access, TIMEOUT};

/// How long to spend on telling the server that a query or a connection is no longer wanted.
const CLEANUP_TIMEOUT: Duration = Duration::from_millis(200);

/// How to reach the servers that a URL names.
pub(super) struct Connector {
    /// One for each server, so that a server that hangs cannot use up the next one's time.
    configs: Vec<Config>,
    tls: MakeRustlsConnect,
}

impl Connector {
    pub(super) fn new(url: Url, access: Access) -> Result<Self, Cause> {
        let Url { servers, mut parameters } = url;
        let (use_tls, tls) = tls::configure(&mut parameters)?;
        let session = if access == Access::Read { "any" } else { "read-write" };
        for (key, default) in [
            ("application_name", "toolvet"),
            ("target_session_attrs", session),
            // Firewalls forget a connection that stays silent for a few minutes.
            ("keepalives_idle", "60"),
        ] {
            parameters.entry(key).or_insert_with(|| default.into());
        }
        if servers.len() > 1 && parameters.contains_key("hostaddr") {
            return Err("`hostaddr` can only be used with one host".into());
        }
        // This form is the library's only way to set a parameter by its name.
        let settings = parameters.iter().map(|(key, value)| {
            let key = key.replace("keepalives_count", "keepalives_retries");
            format!("{key}='{}' ", value.replace('\\', r"\\").replace('\'', r"\'"))
        });
        let shared: Config = settings.collect::<String>().parse()?;
        let configs = servers.into_iter().map(|(host, port)| {
            let mut config = shared.clone();
            // PostgreSQL has no TLS on a Unix socket, and libpq ignores `sslmode` there.
            config.ssl_mode(if host.starts_with('/') { SslMode::Disable } else { use_tls });
            config.host(host).port(port);
            config
        });
        Ok(Self { configs: configs.collect(), tls })
    }

    /// Connects to the first server that accepts, or returns the last one's error.
    pub(super) fn connect(&self) -> Result<Connection, Cause> {
        let mut outcome = Err("the URL names no server".into());
        for config in &self.configs {
            outcome = outcome.or_else(|_| self.connect_to(config));
        }
        outcome
    }

    fn connect_to(&self, config: &Config) -> Result<Connection, Cause> {
        let runtime = Builder::new_current_thread().enable_all().build()?;
        let mut driver = Driver { runtime: Some(runtime), task: None };
        let limit = config.get_connect_timeout().copied().unwrap_or(TIMEOUT);
        let (client, socket) =
            driver.wait(limit, config.connect(self.tls.clone())).ok_or_else(|| {
                format!("no connection was made within {} seconds", limit.as_secs())
            })??;
        driver.task = Some(driver.runtime().spawn(async { _ = socket.await }));
        Ok(Connection { client, driver, tls: self.tls.clone() })
    }
}

pub(super) struct Connection {
    /// Declared before `driver`, so that it is dropped first. That tells the task to disconnect.
    pub(super) client: Client,
    driver: Driver,
    tls: MakeRustlsConnect,
}

impl Connection {
    /// Waits for a request that was made on `client`. After an error, the connection's state is
    /// unknown and it must be dropped.
    pub(super) fn wait<T: Send>(
        &self,
        request: impl Future<Output = Result<T, tokio_postgres::Error>> + Send,
    ) -> Result<T, Cause> {
        let Some(outcome) = self.driver.wait(TIMEOUT, request) else {
            // A server that waits for a lock does not notice that its client has left.
            let token = self.client.cancel_token();
            self.driver.wait(CLEANUP_TIMEOUT, token.cancel_query(self.tls.clone()));
            return Err(Cause::from(format!(
                "the server did not answer within {} seconds: it may be unreachable, or another \
                 session may hold a lock",
                TIMEOUT.as_secs()
            )));
        };
        Ok(outcome?)
    }
}

/// Runs one connection's I/O on the thread that waits for it, so an idle connection has no thread.
struct Driver {
    /// `None` only while the driver is dropped.
    runtime: Option<Runtime>,
    /// The task that reads and writes the socket.
    task: Option<JoinHandle<()>>,
}

impl Driver {
    fn runtime(&self) -> &Runtime {
        self.runtime.as_ref().expect("a driver has a runtime")
    }

    /// The future's output, or `None` if the time ran out.
    fn wait<T: Send>(&self, limit: Duration, future: impl Future<Output = T> + Send) -> Option<T> {
        let block = || self.runtime().block_on(async { timeout(limit, future).await.ok() });
        if Handle::try_current().is_err() {
            return block();
        }
        // Tokio panics if a thread of the host's own runtime starts a second one.
        let outcome = thread::scope(|threads| threads.spawn(block).join());
        outcome.unwrap_or_else(|panic| std::panic::resume_unwind(panic))
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        if let Some(task) = self.task.take() {
            self.wait(CLEANUP_TIMEOUT, task);
        }
        // A plain drop would wait for a DNS lookup that hangs.
        self.runtime.take().into_iter().for_each(Runtime::shutdown_background);
    }
}

impl From<tokio_postgres::Error> for Cause {
    fn from(error: tokio_postgres::Error) -> Self {
        let (message, is_disconnected) = match error.as_db_error() {
            // The error's detail is left out, because it may quote a row.
            Some(server) => (
                format!("PostgreSQL says: {}", server.message()),
                server.parsed_severity() == Some(Severity::Fatal),
            ),
            None => (
                iter::successors(error.source(), |cause| (*cause).source())
                    .fold(error.to_string(), |message, cause| format!("{message}: {cause}")),
                error.is_closed() || error.source().is_some_and(|cause| cause.is::<io::Error>()),
            ),
        };
        // Each word is escaped alone, because `escaped` shortens long text.
        let words: Vec<_> = message.split(' ').map(toolvet::escaped).collect();
        let kind = if is_disconnected { Kind::Transient } else { Kind::Other };
        Self { kind, message: words.join(" ") }
    }
}
