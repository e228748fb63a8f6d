//! A registry as text, to rebuild it in another process. It holds definitions, never compiled state.

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use super::{Access, Filter, Registry};
use crate::catalog::{Catalog, Clash, Definition, FailedServer, Listing, Options, Tool};
use crate::json::Value;
use crate::names::undecorated;
use crate::refusal::{Reason, Refusal};
use crate::text::unstyled;

const VERSION: u32 = 1;

#[derive(Serialize, Deserialize)]
struct Snapshot {
    version: u32,
    options: Options,
    servers: Option<Vec<Box<str>>>,
    /// Each server, or none, and its catalog's text.
    catalogs: Vec<(Option<Box<str>>, String)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    failed_servers: Vec<FailedServer>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    partial_lists: Vec<Option<Box<str>>>,
    filters: Vec<Filter>,
}

impl Registry {
    /// JSON text from which [`from_snapshot`](Self::from_snapshot) makes the same registry. A view's
    /// snapshot holds no definition that the view withholds.
    pub fn snapshot(&self) -> String {
        let catalog = &self.catalog;
        let mut lists = std::collections::BTreeMap::<_, Vec<_>>::new();
        let withholds = self.withholds();
        let is_offered =
            |definition: &Definition| match catalog.table.find(definition.name.as_bytes()) {
                Some(tool) => self.access(tool.rank()) == Access::Offered,
                None => !withholds,
            };
        let mut add = |Definition { origin, .. }: &Definition, text: &str| {
            let server = origin.listed_by(self.separator()).map(Box::from);
            lists.entry(server).or_default().push(origin.entry(text));
        };
        for definition in catalog.definitions().filter(|definition| is_offered(definition)) {
            add(definition, &definition.text);
        }
        for tool in withholds.then(|| self.withheld_that_matter()).into_iter().flatten() {
            let name_alone = Value::object([("name", tool.local_name().into())]).to_json();
            add(&tool.definition, &name_alone);
        }
        let snapshot = Snapshot {
            version: VERSION,
            options: catalog.settings.options.clone(),
            servers: catalog.servers.clone(),
            catalogs: lists
                .into_iter()
                .map(|(server, entries)| (server, format!("[{}]", entries.join(","))))
                .collect(),
            failed_servers: (catalog.failed_servers.iter())
                .map(|server| FailedServer {
                    // The cause is the server's own text, and is not for a view's caller.
                    cause: if withholds { String::new() } else { server.cause.clone() },
                    ..server.clone()
                })
                .collect(),
            partial_lists: if withholds { Vec::new() } else { catalog.partial_lists.clone() },
            filters: self.filters().iter().map(|filter| Filter::clone(filter)).collect(),
        };
        serde_json::to_string(&snapshot).expect("a snapshot is plain data")
    }

    /// The withheld tools whose names shape the view's answers: those that the profile names as withheld,
    /// those that an offered name imitates, and those that a repair could take for an offered one.
    fn withheld_that_matter(&self) -> impl Iterator<Item = &Tool> {
        let table = &self.catalog.table;
        let offered = || table.tools().filter(|tool| self.access(tool.rank()) == Access::Offered);
        let spellings = |tool: &Tool| {
            let tail = tool.name().rsplit(self.separator()).next().unwrap_or_default();
            let bare = undecorated(tool.name());
            [tool.name(), tool.local_name(), tail, bare.unprefixed().unwrap_or(bare.name)]
                .map(unstyled)
        };
        let taken: HashSet<_> = offered().flat_map(spellings).collect();
        let imitated: HashSet<_> = (offered().filter_map(|tool| match table.clash(tool)? {
            Clash::Twin(rank) => Some(rank),
            Clash::Duplicate => None,
        }))
        .collect();
        table.tools().filter(move |tool| match self.access(tool.rank()) {
            Access::Offered => false,
            Access::Denied | Access::MemberOnly if self.profile().rules().admits_withholding => {
                true
            }
            _ => {
                imitated.contains(&tool.rank())
                    || spellings(tool).iter().any(|spelling| taken.contains(spelling))
            }
        })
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
        let Snapshot { options, servers, catalogs, failed_servers, partial_lists, filters, .. } =
            snapshot.ok_or_else(unknown)?;
        let listings: Vec<_> = catalogs
            .iter()
            .map(|(server, text)| Listing { server: server.as_deref(), text: Ok(text.into()) })
            .collect();
        let mut catalog = Catalog::load(&options.into_settings()?, &listings, false, None)?;
        catalog.servers = servers;
        catalog.partial_lists = partial_lists;
        catalog.failed_servers.extend(failed_servers);
        Ok(filters
            .into_iter()
            .fold(Self::of(catalog)?, |registry, filter| registry.narrowed(filter.into())))
    }
}
