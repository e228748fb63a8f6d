//! Which of the server's tools the client is offered, and in what form.

use std::collections::{HashMap, HashSet};
use std::time::Duration;

use toolvet::{Diagnostic, Filter, Format, Refusal, Registry, RepairKind, Tool, escaped};

use super::json::{self, Object};
use super::listing::{Page, digest};
use super::pin::{Comparison, is_in_mcp_form};

/// What the flags ask of the proxy.
pub(crate) struct Policy {
    /// A registry of no tools, which has the options that every list is loaded with.
    pub(crate) empty: Registry,
    pub(crate) filters: Vec<Filter>,
    pub(crate) pin: Option<Registry>,
    pub(crate) repairs: Vec<RepairKind>,
    pub(crate) observes: bool,
    /// How long the server has for each page of its list.
    pub(crate) timeout: Duration,
}

impl Policy {
    /// Whether the client's list may differ from the server's.
    pub(super) fn has_view(&self) -> bool {
        !self.filters.is_empty() || self.pin.is_some()
    }

    /// Whether tools are listed, and called, under a provider's names or in its dialect.
    pub(super) fn translates(&self) -> bool {
        self.filters.iter().any(|filter| filter.names.or(filter.provider).is_some())
    }

    /// The view of a catalog. A filter may name an absent tool, since tools come and go.
    pub(crate) fn view(&self, catalog: &Registry) -> Result<Registry, Refusal> {
        self.filters.iter().try_fold(catalog.clone(), |view, filter| {
            view.view(Filter { missing_ok: true, ..filter.clone() })
        })
    }

    /// The names to withhold that must not look like typos.
    pub(super) fn names_to_verify(&self) -> Vec<String> {
        let filters = self.filters.iter().filter(|filter| !filter.missing_ok);
        filters.flat_map(|filter| filter.deny.iter().chain(&filter.member_only)).cloned().collect()
    }
}

/// Fails if a name to withhold looks like a typo for a tool, which it would leave open. A name that
/// is a tool's leaves `unseen`, so it stays right when that tool has gone.
fn refuse_typos(unseen: &mut Vec<String>, catalog: &Registry) -> Result<(), Refusal> {
    unseen.retain(|name| !catalog.contains(name));
    let is_near_a_tool = |name: &&String| {
        catalog.resolve(name).is_err_and(|miss| !miss.explain().suggestions().is_empty())
    };
    let deny = unseen.iter().filter(is_near_a_tool).cloned().collect();
    catalog.view(Filter { deny, ..Filter::default() }).map(drop)
}

/// The refusal of a view, with the command's flag in place of the library's option.
pub(crate) fn in_terms_of_flags(refusal: &Refusal) -> String {
    refusal.to_string().replace("set `missing_ok`", "pass --missing-ok")
}

/// One whole list of the server's, and the client's view of it.
pub(super) struct Offer {
    /// What calls are checked against.
    pub(super) view: Registry,
    /// The tools of `view`, by their real names.
    callable: HashMap<String, Tool>,
    /// The tools that are not withheld, but whose definitions cannot be used.
    disabled: HashSet<String>,
    pages: HashMap<Option<String>, Page>,
    digests: HashSet<u64>,
    /// Every tool, so that the next list need compile only what has changed.
    pub(super) catalog: Registry,
    /// What the person who runs the proxy should know of this list.
    pub(super) notes: Vec<String>,
}

impl Offer {
    /// `previous` is the catalog of the last list that was loaded. `unseen` has the names to
    /// withhold that no list has had yet.
    pub(super) fn new(
        policy: &Policy,
        pages: Vec<Page>,
        previous: Option<&Registry>,
        unseen: &mut Vec<String>,
    ) -> Result<Self, Refusal> {
        let entries = || pages.iter().flat_map(|page| &page.entries).map(|entry| &**entry);
        let catalog = previous.unwrap_or(&policy.empty).updated(json::array(entries()))?;
        let mut notes = Vec::new();
        refuse_typos(unseen, &catalog)?;
        if previous.is_none() {
            let absent = policy.filters.iter().filter_map(|each| catalog.view(each.clone()).err());
            notes.extend(absent.map(|refusal| in_terms_of_flags(&refusal)));
        }
        let view = match &policy.pin {
            None => policy.view(&catalog)?,
            Some(pin) => {
                let comparison = Comparison::new(pin, &catalog);
                let kept = entries().filter(|entry| {
                    let name = name_of(entry);
                    let difference = comparison.difference(&name, entry);
                    let note = |why| format!("withholding \"{}\": {why}", escaped(&name));
                    notes.extend(difference.map(note));
                    difference.is_none()
                });
                policy.view(&catalog.updated(json::array(kept))?)?
            }
        };
        notes.extend(view.load_warning_citing("toolvet lint"));
        let disabled = view.diagnostics().into_iter().filter(Diagnostic::disables);
        Ok(Self {
            callable: view.tools().map(|tool| (tool.name().into(), tool.clone())).collect(),
            disabled: disabled.filter_map(|diagnostic| diagnostic.tool).collect(),
            digests: pages.iter().map(|page| page.digest).collect(),
            pages: pages.into_iter().map(|page| (page.cursor.clone(), page)).collect(),
            view,
            catalog,
            notes,
        })
    }

    /// Whether `tools` is the array of one of the pages.
    pub(super) fn has_page(&self, tools: &str) -> bool {
        self.digests.contains(&digest(tools))
    }

    /// The result that the client gets for this cursor, if the server has given out the cursor.
    pub(super) fn page(&self, policy: &Policy, cursor: Option<&str>) -> Option<String> {
        let page = self.pages.get(&cursor.map(json::canonical))?;
        let is_rewritten = |entry: &str, tool: &Tool| {
            policy.translates() || policy.pin.is_some() && !is_in_mcp_form(entry, tool)
        };
        let shown = |entry: &str| {
            let name = name_of(entry);
            match self.callable.get(&name) {
                Some(tool) if is_rewritten(entry, tool) => {
                    Some(tool.definition(Format::Mcp).to_json())
                }
                Some(_) => Some(entry.to_owned()),
                // One unusable schema would make a provider reject the whole list.
                None if policy.translates() => None,
                None => self.disabled.contains(&name).then(|| entry.to_owned()),
            }
        };
        let tools: Vec<_> = page.entries.iter().filter_map(|entry| shown(entry)).collect();
        let tools = json::array(tools.iter().map(String::as_str));
        let mut result = Object::parse(&page.frame)?;
        result.set("tools", &tools);
        Some(result.to_json())
    }
}

fn name_of(entry: &str) -> String {
    Object::parse(entry).and_then(|entry| entry.string("name")).unwrap_or_default()
}
