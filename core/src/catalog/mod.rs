//! A loaded catalog: every definition, and the tables that find them by name.

mod definition;
mod diagnostic;
mod load;
mod option_reader;
mod options;
mod servers;
mod split;
mod table;
mod tool;

use std::sync::{Arc, OnceLock};

pub(crate) use definition::Definition;
pub use diagnostic::{Diagnostic, Severity};
pub(crate) use load::Listing;
pub(crate) use option_reader::{Setter, read_options};
pub use options::Options;
pub(crate) use options::Settings;
pub(crate) use servers::FailedServer;
pub(crate) use split::{decode, servers};
pub(crate) use table::{Table, Unavailable};
pub use tool::Tool;

use crate::provider::{PROVIDERS, Provider};

#[derive(Debug)]
pub(crate) struct Catalog {
    pub(crate) settings: Settings,
    /// The tools under their real names.
    pub(crate) table: Arc<Table>,
    /// The tools under each provider's safe names, made on first use and shared by all views.
    safe_tables: [OnceLock<Arc<Table>>; PROVIDERS.len()],
    /// The definitions that no name leads to: those without one, and the later of those that share one.
    pub(crate) unlisted: Vec<Arc<Definition>>,
    /// The catalogs that held only one page of their tools, by server.
    partial_lists: Vec<Option<Box<str>>>,
    /// The joined servers whose catalogs could not be read.
    pub(crate) failed_servers: Vec<FailedServer>,
    /// The servers that were joined, if it was loaded that way.
    pub(crate) servers: Option<Vec<Box<str>>>,
}

impl Catalog {
    pub(crate) fn table_for(&self, provider: Provider) -> &Arc<Table> {
        self.safe_tables[provider as usize].get_or_init(|| {
            let is_legal = self.table.tools().all(|tool| provider.names().accepts(tool.name()));
            if is_legal { self.table.clone() } else { Arc::new(self.table.renamed(provider)) }
        })
    }
}
