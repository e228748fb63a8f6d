//! The repair of a name.

use super::Registry;
use crate::catalog::{Table, Tool};
use crate::check::RepairKind;
use crate::names::{MAX_NAME_BYTES, undecorated};
use crate::text::{same_but_for_style, sole};

impl Registry {
    /// The one tool that a wrong name surely stands for, if `kinds` allow a repair of names. Withheld
    /// and disabled tools count as candidates, under their real names too, so that a call meant for
    /// one of them never lands on another.
    pub(super) fn repair_name(&self, sent: &[u8], kinds: &[RepairKind]) -> Option<&Tool> {
        if !kinds.contains(&RepairKind::Name) {
            return None;
        }
        let sent = std::str::from_utf8(sent).ok().filter(|name| name.len() <= MAX_NAME_BYTES)?;
        let bare = Some(undecorated(sent)).filter(|bare| bare.is_certain)?;
        if self.catalog.failed_server_of(bare.name).is_some() {
            return None;
        }
        let tables = [&*self.table, &*self.catalog.table];
        let exact = |names| {
            let tools =
                pairs(tables, names).filter_map(|(table, name)| table.find(name.as_bytes()));
            sole(tools.map(Tool::rank))
        };
        let readings = [Some(bare.name), bare.unprefixed()];
        let restyled = || {
            let names = pairs(tables, readings).chain(pairs(tables, [bare.stem(), None]));
            sole(names.flat_map(|(table, name)| {
                let tools = table.index().restyled(name).map(|rank| table.at(rank));
                tools.filter(move |tool| self.may_stand_for(name, tool)).map(Tool::rank)
            }))
        };
        let rank = exact([Some(sent), None]).or_else(|| exact(readings)).or_else(restyled)??;
        // Only an offered tool counts here, or any name could be tested for being a withheld one's.
        let names_another = bare.label.is_some_and(|label| {
            let tools = self.table.index().restyled(label).map(|rank| self.table.at(rank));
            tools.filter(|tool| tool.rank() != rank).any(|tool| self.offers(tool))
        });
        Some(self.table.at(rank)).filter(|tool| self.offers(tool) && !names_another)
    }

    /// Whether `sent` is the tool's name in another style, perhaps without its server.
    fn may_stand_for(&self, sent: &str, tool: &Tool) -> bool {
        let (name, separator) = (tool.listed_name(), self.separator());
        // Where one character is the separator, only its first use ends the server's name.
        let most = match tool.server() {
            Some(_) => 0,
            None if separator.len() == 1 => 1,
            None => usize::MAX,
        };
        let tails =
            name.match_indices(separator).take(most).map(|(at, _)| &name[at + separator.len()..]);
        let mut local_names = tool.server().map(|_| tool.local_name()).into_iter().chain(tails);
        // A name that has a namespace of its own has not dropped one.
        let namespaces =
            |name: &str| name.matches(['.', '/', ':']).count() + name.matches("__").count();
        let catalog = &self.catalog;
        same_but_for_style(name, sent)
            || local_names.any(|local| {
                same_but_for_style(local, sent) && namespaces(sent) <= namespaces(local)
            }) && !catalog.servers.iter().flatten().any(|server| catalog.is_on_server(sent, server))
                // A failed server's tools are unknown, so the name could be one of theirs.
                && catalog.failed_servers.is_empty()
    }
}

/// Each name with each table. A view that keeps the real names has the catalog's own table.
fn pairs<'t, 'n>(
    tables: [&'t Table; 2],
    names: [Option<&'n str>; 2],
) -> impl Iterator<Item = (&'t Table, &'n str)> {
    let count = if std::ptr::eq(tables[0], tables[1]) { 1 } else { 2 };
    tables
        .into_iter()
        .take(count)
        .flat_map(move |table| names.into_iter().flatten().map(move |name| (table, name)))
}
