//! What a catalog knows of the servers that it joins.

use serde::{Deserialize, Serialize};

use super::{Catalog, Definition, Diagnostic};
use crate::refusal::Reason;
use crate::text::quoted;

/// A server whose catalog could not be read. It has no tools, and the others work as usual.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub(crate) struct FailedServer {
    pub(crate) name: Box<str>,
    pub(crate) reason: Reason,
    pub(crate) cause: String,
}

impl FailedServer {
    /// The code of its diagnostic.
    pub(crate) const CODE: &str = "bad_server";
}

/// What starts a message about one server's catalog.
pub(super) fn label(server: Option<&str>) -> String {
    server.map(|server| format!("Server {}: ", quoted(server))).unwrap_or_default()
}

impl Catalog {
    /// What loading found that is about a whole list of tools.
    pub(crate) fn list_diagnostics(&self) -> impl Iterator<Item = Diagnostic> {
        let failed = self.failed_servers.iter().map(|server| {
            Diagnostic::error(
                None,
                FailedServer::CODE,
                "",
                label(Some(&server.name)) + &server.cause,
            )
        });
        failed.chain(self.partial_lists.iter().map(|server| {
            let fault = "the reply has a `nextCursor`, so it holds only one page of the tools";
            Diagnostic::warning(None, "partial_list", "", label(server.as_deref()) + fault)
        }))
    }

    /// Whether `name` begins with this server's name and the separator.
    pub(crate) fn is_on_server(&self, name: &str, server: &str) -> bool {
        name.strip_prefix(server).is_some_and(|rest| rest.starts_with(&self.settings.separator))
    }

    /// The failed server that a tool of this name would belong to.
    pub(crate) fn failed_server_of(&self, name: &str) -> Option<&FailedServer> {
        self.failed_servers.iter().find(|server| self.is_on_server(name, &server.name))
    }

    /// The joined server that a definition came from. An older snapshot lists a namespace as if it
    /// were a server, so the longest server's name that it begins with counts.
    pub(super) fn server_of(&self, definition: &Definition) -> Option<&str> {
        let origin = definition.origin.listed_by(&self.settings.separator)?;
        let servers = self.servers.iter().flatten().map(|server| &**server);
        let owners =
            servers.filter(|server| *server == origin || self.is_on_server(origin, server));
        owners.max_by_key(|server| server.len())
    }
}
