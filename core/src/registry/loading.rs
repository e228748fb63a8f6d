//! The ways to make a registry.

use std::borrow::Cow;
use std::sync::Arc;

use super::Registry;
use crate::catalog::{Catalog, Diagnostic, Listing, Options, Settings, Severity, decode, servers};
use crate::check::{Issue, MAX_ISSUES};
use crate::refusal::{Reason, Refusal};

impl Options {
    /// Loads a list of definitions, `{"tools": [...]}`, or a whole `tools/list` reply. The
    /// definitions may be MCP's, OpenAI's, Anthropic's or Gemini's.
    pub fn load(self, catalog: impl AsRef<[u8]>) -> Result<Registry, Refusal> {
        Registry::plain(&self.into_settings()?, &decode(catalog.as_ref())?, None)
    }

    /// Joins the catalogs of several servers, naming each tool `<server><separator><tool>`. A
    /// catalog that cannot be read disables its server, and no other.
    pub fn load_servers<'a>(
        self,
        servers: impl IntoIterator<Item = (&'a str, &'a [u8])>,
    ) -> Result<Registry, Refusal> {
        let listing = |(server, catalog)| Listing { server: Some(server), text: decode(catalog) };
        let listings: Vec<_> = servers.into_iter().map(listing).collect();
        Registry::of(Catalog::load(&self.into_settings()?, &listings, true, None)?)
    }

    /// [`load_servers`](Self::load_servers), from a JSON object with each catalog under its server.
    pub fn load_servers_json(self, json: impl AsRef<[u8]>) -> Result<Registry, Refusal> {
        Registry::joined(&self.into_settings()?, &servers(&decode(json.as_ref())?)?, None)
    }
}

impl Registry {
    /// [`Options::load`] with the default options.
    pub fn from_json(catalog: impl AsRef<[u8]>) -> Result<Self, Refusal> {
        Self::builder().load(catalog)
    }

    /// [`Options::load_servers`] with the default options.
    pub fn from_servers<'a>(
        servers: impl IntoIterator<Item = (&'a str, &'a [u8])>,
    ) -> Result<Self, Refusal> {
        Self::builder().load_servers(servers)
    }

    /// The default options, to change and then load with.
    pub fn builder() -> Options {
        Options::default()
    }

    /// A registry of a newer catalog, with this one's options and filters. What is unchanged is
    /// shared, not compiled again. If this one joined servers, `catalog` is an object of servers.
    pub fn updated(&self, catalog: impl AsRef<[u8]>) -> Result<Self, Refusal> {
        let (text, old) = (decode(catalog.as_ref())?, &*self.catalog);
        let new = match &old.servers {
            None => Self::plain(&old.settings, &text, Some(old))?,
            Some(known) => {
                // Read as one catalog, its tools would lose their servers and slip past the filters.
                let servers = servers(&text)?;
                let is_wrapper = |name: &str| {
                    matches!(name, "tools" | "jsonrpc")
                        && !known.iter().any(|known| **known == *name)
                };
                if servers.iter().any(|(name, _)| is_wrapper(name)) {
                    let message = "This registry joins servers, so its update is an object with each catalog under its server.";
                    return Err(Refusal::bad_catalog(Reason::NotCatalog, message));
                }
                Self::joined(&old.settings, &servers, Some(old))?
            }
        };
        Ok(self.apply_filters_to(new))
    }

    /// [`updated`](Self::updated) for one of the servers that this registry joins, or a new one.
    /// The other servers keep their tools.
    pub fn updated_server(&self, server: &str, catalog: impl AsRef<[u8]>) -> Result<Self, Refusal> {
        let new = Self::of(self.catalog.with_server(server, decode(catalog.as_ref()))?)?;
        Ok(self.apply_filters_to(new))
    }

    fn apply_filters_to(&self, new: Self) -> Self {
        self.filters().iter().fold(new, |registry, filter| registry.narrowed(filter.clone()))
    }

    fn plain(settings: &Settings, text: &str, previous: Option<&Catalog>) -> Result<Self, Refusal> {
        Self::of(Catalog::load(
            settings,
            &[Listing { server: None, text: Ok(text.into()) }],
            false,
            previous,
        )?)
    }

    fn joined(
        settings: &Settings,
        servers: &[(String, Cow<'_, str>)],
        previous: Option<&Catalog>,
    ) -> Result<Self, Refusal> {
        let listings = servers
            .iter()
            .map(|(server, text)| Listing { server: Some(server), text: Ok(Cow::Borrowed(text)) });
        Self::of(Catalog::load(settings, &listings.collect::<Vec<_>>(), true, previous)?)
    }

    pub(super) fn of(catalog: Catalog) -> Result<Self, Refusal> {
        let registry =
            Self { table: catalog.table.clone(), view: None, catalog: Arc::new(catalog) };
        if !registry.catalog.settings.strict {
            return Ok(registry);
        }
        let mut errors = registry.diagnostics();
        errors.retain(|diagnostic| diagnostic.severity == Severity::Error);
        let Some(first) = errors.first() else {
            return Ok(registry);
        };
        let reason = Reason::ALL
            .iter()
            .find(|reason| reason.as_str() == first.code)
            .map_or(Reason::BadSchema, |reason| *reason);
        let issue = |error: &Diagnostic| {
            let about = Diagnostic { path: String::new(), ..error.clone() };
            Issue::new(error.path.clone(), error.code, format!("{about}."))
        };
        let message = format!(
            "The catalog has definitions that cannot be used ({}), and `strict` is set.",
            errors.len()
        );
        Err(Refusal::bad_catalog(reason, message)
            .with_issues(errors.iter().take(MAX_ISSUES).map(issue).collect()))
    }
}
