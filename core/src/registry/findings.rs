//! What loading found.

use super::{Access, Registry};
use crate::catalog::{Clash, Diagnostic, FailedServer};
use crate::names::Imitation;
use crate::text::quoted;

impl Registry {
    /// What loading found, in the order of the tools' names. A view leaves out what it withholds.
    /// A view for a provider adds each tool that it cannot list as strict, and any limit that its list
    /// is over.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
        let mut found = self.load_diagnostics();
        found.extend(
            self.provider().into_iter().flat_map(|provider| self.request_findings(provider)),
        );
        found
    }

    fn load_diagnostics(&self) -> Vec<Diagnostic> {
        let mut found = Vec::new();
        // A finding that names no tool cannot be filtered, so a view that withholds tools hides it.
        if !self.withholds() {
            let nameless =
                self.catalog.unlisted.iter().filter(|definition| definition.name.is_empty());
            found.extend(self.catalog.list_diagnostics());
            found.extend(nameless.flat_map(|definition| &definition.diagnostics).cloned());
        }
        for tool in self.table.tools().filter(|tool| self.access(tool.rank()) == Access::Offered) {
            let name = Some(tool.name());
            match self.table.clash(tool) {
                Some(Clash::Duplicate) => {
                    found.push(Diagnostic::error(
                        name,
                        "duplicate",
                        "/name",
                        "different definitions share this name",
                    ));
                }
                Some(Clash::Twin(rank)) => {
                    let other = self.table.at(rank);
                    let imitation = Imitation::between(tool.name(), other.name());
                    let message = match imitation.filter(|_| self.access(rank) == Access::Offered) {
                        Some(imitation) => format!(
                            "the name looks like {}: {}",
                            quoted(other.name()),
                            imitation.describe()
                        ),
                        None => "the name looks like another tool's".into(),
                    };
                    found.push(Diagnostic::error(name, "confusable", "/name", message));
                }
                None => found.extend(tool.definition.diagnostics.iter().cloned()),
            }
        }
        found
    }

    /// One line for a host to log after a load, if the load has disabled any tool or server.
    pub fn load_warning(&self) -> Option<String> {
        self.load_warning_citing("diagnostics")
    }

    /// [`load_warning`](Self::load_warning), for a host in which `source` gives the details.
    #[doc(hidden)]
    pub fn load_warning_citing(&self, source: &str) -> Option<String> {
        let mut disabled = self.load_diagnostics();
        disabled.retain(Diagnostic::disables);
        let shown: Vec<_> = disabled.iter().take(3).map(Diagnostic::to_string).collect();
        let servers = disabled.iter().filter(|found| found.code == FailedServer::CODE).count();
        let counts = [(servers, "server"), (disabled.len() - servers, "tool")];
        let counts = counts.iter().filter(|(count, _)| *count > 0);
        let counted =
            |&(count, noun)| format!("{count} {noun}{}", if count == 1 { "" } else { "s" });
        let verb = if disabled.len() == 1 { " is" } else { " are" };
        let count = counts.map(counted).collect::<Vec<_>>().join(" and ") + verb;
        (!shown.is_empty())
            .then(|| format!("{count} disabled; `{source}` has the details. {}", shown.join("; ")))
    }
}
