//! A registry as text, to rebuild it in another process. It holds definitions, never compiled state.

use serde::{Deserialize, Serialize};

use super::{Filter, Registry};
use crate::catalog::{Catalog, Listing};
use crate::options::Options;
use crate::refusal::{Reason, Refusal};

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Snapshot {
    version: u32,
    options: Options,
    servers: Option<Vec<Box<str>>>,
    /// Each server, or none, and its catalog's text.
    catalogs: Vec<(Option<Box<str>>, String)>,
    filters: Vec<Filter>,
}

impl Registry {
    /// JSON text from which [`from_snapshot`](Self::from_snapshot) makes the same registry. A view's
    /// snapshot holds the whole catalog, withheld tools too.
    pub fn snapshot(&self) -> String {
        let catalog = &self.catalog;
        let mut lists = std::collections::BTreeMap::<_, Vec<_>>::new();
        for definition in catalog.table.tools().map(|tool| &tool.definition).chain(&catalog.strays)
        {
            lists.entry(definition.origin.server.clone()).or_default().push(
                match definition.origin.is_declaration {
                    true => format!(r#"{{"functionDeclarations":[{}]}}"#, definition.text),
                    false => definition.text.to_string(),
                },
            );
        }
        let snapshot = Snapshot {
            version: VERSION,
            options: catalog.settings.options.clone(),
            servers: catalog.servers.clone(),
            catalogs: lists
                .into_iter()
                .map(|(server, entries)| (server, format!("[{}]", entries.join(","))))
                .collect(),
            filters: self.filters().iter().map(|filter| Filter::clone(filter)).collect(),
        };
        serde_json::to_string(&snapshot).expect("a snapshot is plain data")
    }

    /// The registry that [`snapshot`](Self::snapshot) was called on.
    pub fn from_snapshot(snapshot: &[u8]) -> Result<Self, Refusal> {
        let snapshot = serde_json::from_slice(snapshot)
            .ok()
            .filter(|snapshot: &Snapshot| snapshot.version == VERSION);
        let unknown = || {
            Refusal::bad_catalog(
                Reason::NotCatalog,
                "This is not a snapshot of a registry, or it is from a newer release.",
            )
        };
        let Snapshot { options, servers, catalogs, filters, .. } = snapshot.ok_or_else(unknown)?;
        let listings: Vec<_> = catalogs
            .iter()
            .map(|(server, text)| Listing { server: server.as_deref(), text })
            .collect();
        let mut catalog = Catalog::load(options.settle()?, &listings, false, None)?;
        catalog.servers = servers;
        Ok(filters
            .into_iter()
            .fold(Self::of(catalog)?, |registry, filter| registry.narrowed(filter.into())))
    }
}
