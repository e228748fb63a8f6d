//! Views: which tools one caller is offered, and under which names.

use std::sync::{Arc, OnceLock};

use serde::{Deserialize, Serialize};
use wildmatch::WildMatch;

use super::Registry;
use crate::catalog::{Setter, Table, read_options};
use crate::json::Raw;
use crate::provider::Provider;
use crate::refusal::Refusal;
use crate::text::quoted;

/// What [`Registry::view`] narrows by. Each list holds real names, or globs in which `*` stands
/// for any characters and `?` for one.
#[derive(Debug, Clone, Default, Serialize, Deserialize)]
#[serde(default, deny_unknown_fields)]
pub struct Filter {
    /// Only these are offered. An empty list allows nothing; `None` allows all.
    pub allow: Option<Vec<String>>,
    /// These are not offered. A tool of a server is also matched by its own name, so that `delete_*`
    /// covers `fs__delete_file`.
    pub deny: Vec<String>,
    /// As `deny`, but profile `platform` says that these are for members.
    pub member_only: Vec<String>,
    /// The view lists its tools, and resolves them, under names that this provider accepts.
    pub names: Option<Provider>,
    /// As `names`, and the view also lists each schema in this provider's dialect, and takes calls
    /// in that form.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub provider: Option<Provider>,
    /// If true, a name without wildcards need not exist. By default it must, so that a mistyped `deny`
    /// cannot leave a tool open.
    pub missing_ok: bool,
}

impl Filter {
    /// A filter from a JSON object with the keys of this struct. An `allow` of `null` is an error,
    /// since a failed lookup of a caller's tools must not open them all.
    pub fn from_json(json: &[u8]) -> Result<Self, Refusal> {
        const SETTERS: &[Setter<Filter>] = &[
            ("allow", |to, given| given.strings().map(|names| to.allow = Some(names))),
            ("deny", |to, given| given.strings().map(|names| to.deny = names)),
            ("member_only", |to, given| given.strings().map(|names| to.member_only = names)),
            ("names", |to, given| {
                given.string()?.parse().map(|provider| to.names = Some(provider))
            }),
            ("provider", |to, given| {
                given.string()?.parse().map(|provider| to.provider = Some(provider))
            }),
            ("missing_ok", |to, given| given.boolean().map(|flag| to.missing_ok = flag)),
        ];
        let filter = read_options(json, SETTERS)?;
        if filter.allow.is_none()
            && Raw::Json(json).members().is_some_and(|given| given.has("allow"))
        {
            return Err(Refusal::bad_option(
                "`allow` was given, but is not a list. Pass an empty list to allow no tool, or leave `allow` out to allow all.",
            ));
        }
        Ok(filter)
    }

    pub(super) fn withholds(&self) -> bool {
        self.allow.is_some() || !self.deny.is_empty() || !self.member_only.is_empty()
    }
}

/// From the most open to the most closed. Where filters disagree, the later one here holds.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Access {
    Offered,
    MemberOnly,
    Denied,
    Hidden,
}

pub(super) struct View {
    /// By rank.
    pub(super) access: Box<[Access]>,
    filters: Vec<Arc<Filter>>,
    pub(super) len: OnceLock<usize>,
}

impl Registry {
    /// The registry as one caller sees it. It shares all that is compiled, and a view of a view
    /// only narrows.
    ///
    /// ```
    /// # use toolvet::{Filter, Registry};
    /// let registry = Registry::from_json(br#"[{"name": "read_file"}, {"name": "delete_file"}]"#)?;
    /// let view = registry.view(Filter { deny: vec!["delete_*".into()], ..Filter::default() })?;
    /// assert!(view.contains("read_file") && !view.contains("delete_file"));
    /// # Ok::<(), toolvet::Refusal>(())
    /// ```
    #[cfg_attr(built_for_size, inline(never))]
    pub fn view(&self, filter: Filter) -> Result<Self, Refusal> {
        let lists = [
            ("allow", filter.allow.as_ref()),
            ("deny", Some(&filter.deny)),
            ("member_only", Some(&filter.member_only)),
        ];
        for (list, entry) in lists.into_iter().flat_map(|(list, entries)| {
            entries.into_iter().flatten().map(move |entry| (list, entry))
        }) {
            let table = &self.catalog.table;
            let prefixes = if list == "allow" { &[] } else { table.server_prefixes() };
            let is_tool = |prefix: &str| table.find([prefix, entry].concat().as_bytes()).is_some();
            if is_tool("") || !is_glob(entry) && prefixes.iter().any(|prefix| is_tool(prefix)) {
                continue;
            }
            let entry_in_list = || format!("{} in `{list}`", quoted(entry));
            // Not even `missing_ok` excuses such an entry, since a `deny` would leave tools open.
            if let Some(mark) = foreign_syntax(entry, self.separator()) {
                let mut is_matched = false;
                for prefix in prefixes.iter().map(|prefix| &**prefix).chain([""]) {
                    for_each_match(table, prefix, entry, |_| is_matched = true);
                }
                if !is_matched {
                    return Err(Refusal::bad_option(format!(
                        "{} has {}. Make each name or glob an entry of its own, with only `*` and `?` as wildcards. If a tool's name has that character, write `?` for it.",
                        entry_in_list(),
                        quoted(mark)
                    )));
                }
            }
            // Nobody knows which tools a failed server has.
            let may_be_missing =
                filter.missing_ok || self.catalog.failed_server_of(entry).is_some();
            if !is_glob(entry) && !may_be_missing {
                let by_real_names = Self { table: self.catalog.table.clone(), ..self.clone() };
                let near = super::Miss { registry: &by_real_names, name: entry.as_bytes() }
                    .explain()
                    .suggestions()
                    .to_vec();
                let guess = near
                    .first()
                    .map(|name| format!(" Did you mean {}?", quoted(name)))
                    .unwrap_or_default();
                let message = format!(
                    "{} is no tool's real name.{guess} If it may be absent, set `missing_ok`.",
                    entry_in_list()
                );
                return Err(Refusal::bad_option(message).with_suggestions(near));
            }
        }
        Ok(self.narrowed(Arc::new(filter)))
    }

    pub(super) fn narrowed(&self, filter: Arc<Filter>) -> Self {
        let table = &*self.catalog.table;
        let mut access = vec![
            if filter.allow.is_some() { Access::Hidden } else { Access::Offered };
            table.len()
        ];
        let lists = [
            (filter.allow.as_deref().unwrap_or_default(), None),
            (&filter.member_only, Some(Access::MemberOnly)),
            (&filter.deny, Some(Access::Denied)),
        ];
        for (entries, closed) in lists {
            for entry in entries {
                let mut apply = |rank: usize| {
                    access[rank] = closed.map_or(Access::Offered, |closed| access[rank].max(closed))
                };
                for_each_match(table, "", entry, &mut apply);
                // A glob that begins with `*` has covered every server already.
                if closed.is_some() && !entry.starts_with('*') {
                    for server in table.server_prefixes() {
                        for_each_match(table, server, entry, &mut apply);
                    }
                }
            }
        }
        if let Some(outer) = &self.view {
            access.iter_mut().zip(&outer.access).for_each(|(own, outer)| *own = (*own).max(*outer));
        }
        let filters: Vec<_> = self.filters().iter().cloned().chain([filter]).collect();
        let names = filters.iter().rev().find_map(|filter| filter.names.or(filter.provider));
        let provider = filters.iter().rev().find_map(|filter| filter.provider);
        Self {
            table: names.map_or_else(
                || self.table.clone(),
                |names| self.catalog.table_for(names, provider),
            ),
            catalog: self.catalog.clone(),
            view: Some(Arc::new(View { access: access.into(), filters, len: OnceLock::new() })),
        }
    }

    /// The provider in whose dialect the view lists its tools.
    pub(super) fn provider(&self) -> Option<Provider> {
        self.filters().iter().rev().find_map(|filter| filter.provider)
    }

    /// Whether some filter may keep a tool from the caller.
    pub(super) fn withholds(&self) -> bool {
        self.filters().iter().any(|filter| filter.withholds())
    }

    /// The filters that lead from the whole catalog to this view.
    pub(super) fn filters(&self) -> &[Arc<Filter>] {
        self.view.as_ref().map_or(&[], |view| &view.filters)
    }
}

fn is_glob(entry: &str) -> bool {
    entry.bytes().any(|byte| matches!(byte, b'*' | b'?'))
}

/// The first character which suggests that the entry is a list, a regular expression or a shell's
/// word, as in `a,b`, `^write_*` and `'write_*'`. A name gets more leeway than a glob, because a
/// name that matches nothing is also checked for typos.
fn foreign_syntax<'a>(entry: &'a str, separator: &str) -> Option<&'a str> {
    let marks = if is_glob(entry) { "[{,;|(^$+!\\'\" \t\r\n" } else { "[{,;|" };
    entry.matches(|mark| marks.contains(mark) && !separator.contains(mark)).next()
}

/// Visits the rank of each tool whose name is `server`, and then something that `entry` matches.
fn for_each_match(table: &Table, server: &str, entry: &str, mut visit: impl FnMut(usize)) {
    if !is_glob(entry) {
        let tool = table.find([server, entry].concat().as_bytes());
        return tool.into_iter().for_each(|tool| visit(tool.rank()));
    }
    let literals = || entry.split(['*', '?']);
    let (prefix, suffix) =
        (literals().next().unwrap_or_default(), literals().next_back().unwrap_or_default());
    let ranks = table.starting_with(&[server, prefix].concat());
    if ranks.is_empty() || &entry[prefix.len()..] == "*" {
        return ranks.for_each(visit);
    }
    // The matcher is slow beside a search for the glob's longest word, which rules out most names.
    let longest = memchr::memmem::Finder::new(
        literals().max_by_key(|literal| literal.len()).unwrap_or_default(),
    );
    let is_decided =
        !entry.contains('?') && entry.trim_matches('*').len() == longest.needle().len();
    let glob = WildMatch::new(entry);
    for rank in ranks {
        let name = &table.at(rank).listed_name()[server.len()..];
        if name.ends_with(suffix)
            && longest.find(name.as_bytes()).is_some()
            && (is_decided || glob.matches(name))
        {
            visit(rank);
        }
    }
}
