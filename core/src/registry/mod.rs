//! The registry: a catalog as one caller sees it.

mod calls;
mod compare;
mod findings;
mod lint;
mod loading;
mod miss;
mod name_repair;
mod repair;
mod snapshot;
mod vet;
mod view;

use std::fmt;
use std::sync::Arc;

pub use calls::Parsed;
pub use compare::{Diff, Difference, DifferenceKind};
pub use miss::Miss;
pub use repair::Repaired;
pub use vet::{Stream, Vetted};
pub use view::Filter;

use self::view::{Access, View};
use crate::catalog::{Catalog, Table, Tool};
use crate::json::{Limits, Value};
use crate::provider::{Format, Lister};
use crate::refusal::Profile;
use crate::stack::with_load_stack;

/// An immutable set of tools. It is cheap to clone, and is shared freely between threads.
#[derive(Clone)]
pub struct Registry {
    /// The catalog's own table, or the one for the view's provider.
    table: Arc<Table>,
    view: Option<Arc<View>>,
    catalog: Arc<Catalog>,
}

impl Registry {
    /// The tool of exactly this name. It allocates nothing, hit or miss.
    ///
    /// ```
    /// # let registry = toolvet::Registry::from_json(br#"[{"name": "clock"}]"#)?;
    /// assert_eq!(registry.resolve("clock")?.name(), "clock");
    /// assert_eq!(registry.resolve("Clock").unwrap_err().explain().suggestions(), ["clock"]);
    /// # Ok::<(), toolvet::Refusal>(())
    /// ```
    #[inline(always)]
    pub fn resolve<'n>(
        &self,
        name: &'n (impl AsRef<[u8]> + ?Sized),
    ) -> Result<&Tool, Miss<'_, 'n>> {
        let name = name.as_ref();
        self.table.find(name).filter(|tool| self.offers(tool)).ok_or(Miss { registry: self, name })
    }

    /// Whether a tool of this name can be called.
    pub fn contains(&self, name: impl AsRef<[u8]>) -> bool {
        self.resolve(&name).is_ok()
    }

    /// The tools that can be called, in the order of their real names.
    pub fn tools(&self) -> impl Iterator<Item = &Tool> {
        self.table.tools().filter(|tool| self.offers(tool))
    }

    /// How many tools can be called.
    pub fn len(&self) -> usize {
        self.view
            .as_ref()
            .map_or(self.table.callable, |view| *view.len.get_or_init(|| self.tools().count()))
    }

    /// Whether no tool can be called.
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// Whether each rank stands for the same [`Tool`] in both, so that they can share a table.
    #[doc(hidden)]
    pub fn shares_tools_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.table, &other.table)
    }

    /// One more than the highest [`Tool::rank`] in the catalog.
    pub fn ranks(&self) -> usize {
        self.table.len()
    }

    /// The definitions of [`tools`](Self::tools), as an array that one API accepts. What that API
    /// cannot take in a schema goes into a description, and is still enforced.
    pub fn list_tools(&self, format: Format) -> Value<'_> {
        let mut lister = Lister::new(format);
        with_load_stack(|| self.tools().map(|tool| tool.listed(&mut lister)).collect())
    }

    /// The profile that the registry was loaded with.
    pub fn profile(&self) -> Profile {
        self.catalog.settings.reporting.profile
    }

    /// The limits on arguments.
    pub fn limits(&self) -> Limits {
        self.catalog.settings.limits
    }

    /// The limits on results, which are never below those on arguments.
    pub fn result_limits(&self) -> Limits {
        self.catalog.settings.result_limits
    }

    /// What joins a server's name to a tool's.
    pub fn separator(&self) -> &str {
        &self.catalog.settings.separator
    }

    /// Where `code` is documented, if option `docs_url` is set.
    #[doc(hidden)]
    pub fn doc_url(&self, code: &str) -> Option<String> {
        self.catalog
            .settings
            .reporting
            .docs_url
            .as_deref()
            .map(|base| crate::provider::doc_url(base, code))
    }

    #[inline(always)]
    fn access(&self, rank: usize) -> Access {
        self.view.as_ref().map_or(Access::Offered, |view| view.access[rank])
    }

    #[inline(always)]
    fn offers(&self, tool: &Tool) -> bool {
        tool.is_callable && self.access(tool.rank()) == Access::Offered
    }
}

impl fmt::Debug for Registry {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_struct("Registry").field("tools", &self.len()).finish_non_exhaustive()
    }
}
