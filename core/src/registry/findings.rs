//! What loading found, and what a closer look finds.

use foldhash::HashMap;

use super::{Access, Registry};
use crate::catalog::{Diagnostic, FailedServer, Tool, Unavailable};
use crate::names::{Imitation, appearances};
use crate::provider::PROVIDERS;
use crate::schema::ignored_checks;
use crate::stack::with_load_stack;
use crate::text::{quoted, unstyled};

impl Registry {
    /// What loading found, in the order of the tools' names. A view leaves out what it withholds.
    pub fn diagnostics(&self) -> Vec<Diagnostic> {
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
                Some(Unavailable::Duplicate) => {
                    found.push(Diagnostic::error(
                        name,
                        "duplicate",
                        "/name",
                        "different definitions share this name",
                    ));
                }
                Some(Unavailable::Twin(rank)) => {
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
        let mut disabled = self.diagnostics();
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

    /// [`diagnostics`](Self::diagnostics), and then what works but invites trouble: names that are
    /// easily taken for another or that a provider would reject, and misspelt keywords.
    pub fn lint(&self) -> Vec<Diagnostic> {
        with_load_stack(|| self.lint_on_this_stack())
    }

    fn lint_on_this_stack(&self) -> Vec<Diagnostic> {
        let mut found = self.diagnostics();
        let (mut by_look, mut by_letters) =
            (HashMap::<_, &Tool>::default(), HashMap::<_, &Tool>::default());
        for tool in self.tools() {
            let name = tool.listed_name();
            let mut warn = |code, message| {
                found.push(Diagnostic::warning(Some(tool.name()), code, "/name", message))
            };
            let twin = *by_look.entry(appearances(name).swap_remove(0)).or_insert(tool);
            let namesake = *by_letters.entry(unstyled(name)).or_insert(tool);
            if twin.rank() != tool.rank() {
                warn("lookalike", format!("the name looks like {}", quoted(twin.listed_name())));
            } else if namesake.rank() != tool.rank() {
                warn(
                    "collision",
                    format!(
                        "the name is {} but for case and separators",
                        quoted(namesake.listed_name())
                    ),
                );
            }
            let rejecting = PROVIDERS.iter().filter(|(_, rules)| !rules.accepts(name));
            let rejecting: Vec<_> = rejecting.filter_map(|(_, rules)| rules.rejected_by).collect();
            if !rejecting.is_empty() {
                warn(
                    "provider_name",
                    format!(
                        "the name would be rejected by {}; a view with `names` gives it a safe one",
                        rejecting.join(", ")
                    ),
                );
            }
            let ignored = ignored_checks(tool.definition.fields());
            found.extend(ignored.into_iter().map(|(path, message)| {
                Diagnostic::warning(Some(tool.name()), "slip", path, message)
            }));
        }
        found
    }
}
