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

use std::sync::{Arc, Mutex, PoisonError};

use foldhash::HashMap;

pub(crate) use definition::Definition;
pub use diagnostic::{Diagnostic, Severity};
pub(crate) use load::Listing;
pub(crate) use option_reader::{Setter, read_options};
pub use options::Options;
pub(crate) use options::Settings;
pub(crate) use servers::FailedServer;
pub(crate) use split::{decode, servers};
pub(crate) use table::{Clash, Table};
pub use tool::Tool;

use crate::provider::Provider;

/// Whose rules a view's names keep to, and in whose dialect it lists its schemas.
type TableKey = (Provider, Option<Provider>);

#[derive(Debug)]
pub(crate) struct Catalog {
    pub(crate) settings: Settings,
    /// The tools under their real names.
    pub(crate) table: Arc<Table>,
    /// The tools as views list them. Each table is made on first use and shared by all views.
    view_tables: Mutex<HashMap<TableKey, Arc<Table>>>,
    /// The definitions that no name leads to: those without one, and the later of those that share one.
    pub(crate) unlisted: Vec<Arc<Definition>>,
    /// The catalogs that held only one page of their tools, by server.
    pub(crate) partial_lists: Vec<Option<Box<str>>>,
    /// The joined servers whose catalogs could not be read.
    pub(crate) failed_servers: Vec<FailedServer>,
    /// The servers that were joined, if it was loaded that way.
    pub(crate) servers: Option<Vec<Box<str>>>,
}

impl Catalog {
    /// Every definition, whether or not a name leads to it.
    pub(crate) fn definitions(&self) -> impl Iterator<Item = &Arc<Definition>> {
        self.table.tools().map(|tool| &tool.definition).chain(&self.unlisted)
    }

    /// The tools under the names that `names` accepts, listed in the dialect of `provider`.
    pub(crate) fn table_for(&self, names: Provider, provider: Option<Provider>) -> Arc<Table> {
        let make = || {
            let is_legal = |tool: &Tool| names.names().accepts(tool.name());
            let is_same = provider.is_none() && self.table.tools().all(is_legal);
            if is_same {
                self.table.clone()
            } else {
                Arc::new(self.table.for_provider(names, provider))
            }
        };
        let mut tables = self.view_tables.lock().unwrap_or_else(PoisonError::into_inner);
        tables.entry((names, provider)).or_insert_with(make).clone()
    }
}
