//! A name that did not resolve: why not, and which tool it may have been meant for.

use std::fmt;

use super::{Access, Registry};
use crate::catalog::{Clash, Severity, Tool};
use crate::names::{
    Imitation, Likeness, MAX_NAME_BYTES, Query, Undecorated, undecorated, without_values,
};
use crate::refusal::{Code, Reason, Refusal, Subject};
use crate::schema::Role;
use crate::sort::Arrange;
use crate::text::{escaped, in_ascii, quoted};

/// A name that is no callable tool's. It costs nothing until it is asked to [`explain`](Self::explain)
/// itself, which `?` does.
#[derive(Clone, Copy)]
pub struct Miss<'r, 'n> {
    pub(super) registry: &'r Registry,
    pub(super) name: &'n [u8],
}

impl Miss<'_, '_> {
    /// The refusal, with suggestions.
    #[cold]
    pub fn explain(&self) -> Refusal {
        let registry = self.registry;
        let name = match std::str::from_utf8(self.name) {
            _ if self.name.len() > MAX_NAME_BYTES => {
                return self.no_name(
                    Reason::TooLong,
                    &format!("over the limit of {MAX_NAME_BYTES} bytes"),
                );
            }
            Ok("") => return self.no_name(Reason::Empty, "empty"),
            Err(_) => return self.no_name(Reason::NotUtf8, "not valid UTF-8"),
            Ok(name) => name,
        };
        let (subject, profile) = (registry.subject(Some(name)), registry.profile().rules());
        let found = registry.table.find(self.name).map(|tool| (tool, registry.access(tool.rank())));
        match found {
            Some((_, Access::Denied)) if profile.admits_withholding => {
                let message = "That tool is not available to platform clients.".into();
                subject.refusal(
                    Code::UnknownTool,
                    Reason::NotOffered,
                    message,
                    registry.see_the_list(),
                )
            }
            Some((_, Access::MemberOnly)) if profile.admits_withholding => {
                let message =
                    "That tool acts on one member's own data, and platform keys cannot call it."
                        .into();
                subject.refusal(
                    Code::WorldToolsUnavailable,
                    Reason::MemberOnly,
                    message,
                    registry.see_the_list(),
                )
            }
            Some((tool, Access::Offered))
                if !profile.hides_misnamed_tools
                    || !matches!(registry.fault(tool), Reason::BadName | Reason::Confusable) =>
            {
                registry.unavailable(tool, Role::Arguments)
            }
            _ => self.on_failed_server(name).unwrap_or_else(|| self.unknown(name)),
        }
    }

    /// The refusal of a name on a server that has failed. A view that withholds tools does not
    /// give it, since the server may be one that its caller must not know of.
    fn on_failed_server(&self, name: &str) -> Option<Refusal> {
        let registry = self.registry;
        let server = registry.catalog.failed_server_of(name).filter(|_| !registry.withholds())?;
        Some(registry.subject(Some(&without_values(name))).refusal(
            Code::ToolUnavailable,
            server.reason,
            format!(
                "The server {} is unavailable: its list of tools could not be read.",
                quoted(&server.name)
            ),
            "No change to the call will help, so do not repeat it. Use another tool.",
        ))
    }

    fn no_name(&self, reason: Reason, fault: &str) -> Refusal {
        let registry = self.registry;
        let hint = format!("Send the exact name of one of the tools{}.", registry.where_listed());
        if !registry.profile().rules().has_no_invalid_name {
            return registry.subject(None).refusal(
                Code::InvalidName,
                reason,
                format!("The tool name is {fault}."),
                hint,
            );
        }
        let name =
            String::from_utf8_lossy(&self.name[..self.name.len().min(4 * MAX_NAME_BYTES + 4)]);
        registry.subject(None).refusal(
            Code::UnknownTool,
            reason,
            registry.no_such(&without_values(&name)),
            format!("The name is {fault}. {hint}"),
        )
    }

    fn unknown(&self, name: &str) -> Refusal {
        let registry = self.registry;
        let mut bare = undecorated(name);
        // The advice names the tool that a repair would, if the template has run into its name.
        if let Some(stem) = bare.stem().filter(|stem| registry.contains(stem))
            && !registry.contains(bare.unprefixed().unwrap_or(bare.name))
        {
            (bare.name, bare.had_token) = (stem, true);
        }
        let near = registry.suggestions(bare);
        let refusal = |reason, hint: String| {
            // In `get weather` the blank is known to be a separator, so no value follows it.
            let is_restyled =
                near.first().is_some_and(|(likeness, _)| *likeness <= Likeness::Style);
            let shown =
                if is_restyled && bare.name == name { name.into() } else { without_values(name) };
            let name = &*shown;
            let message = registry.no_such(name);
            let message = if reason == Reason::Confusable { in_ascii(&message) } else { message };
            registry.subject(Some(name)).refusal(Code::UnknownTool, reason, message, hint)
        };
        if let Some((tool, imitation)) = registry.imitated(bare.name, &near) {
            let real = quoted(tool.listed_name());
            let hint = format!(
                "It only looks like {real}: {}. To call that tool, type {real} afresh.",
                imitation.describe()
            );
            return refusal(Reason::Confusable, hint)
                .with_suggestions(vec![tool.listed_name().into()]);
        }
        let Some(&(likeness, _)) = near.first() else {
            return refusal(
                Reason::NotFound,
                format!("No tool has a name like it. {}", registry.see_the_list()),
            );
        };
        let names: Vec<_> = near.iter().map(|(_, tool)| quoted(tool.listed_name())).collect();
        let hint = format!("Did you mean {}? {}", names.join(" or "), difference(likeness, bare));
        refusal(Reason::NotFound, hint)
            .with_suggestions(near.iter().map(|(_, tool)| tool.listed_name().into()).collect())
    }
}

impl Registry {
    fn suggestions(&self, bare: Undecorated<'_>) -> Vec<(Likeness, &Tool)> {
        // Under safe names, a model may still know the real one.
        let real =
            self.catalog.table.find(bare.name.as_bytes()).map(|tool| self.table.at(tool.rank()));
        if let Some(tool) = real.filter(|tool| self.offers(tool)) {
            return vec![(
                if tool.listed_name() == bare.name { Likeness::Same } else { Likeness::Renamed },
                tool,
            )];
        }
        let query = Query::new(bare.name);
        let mut near = self.alike(&query);
        if let Some(full) = query.written_out() {
            for ((likeness, distance), rank) in self.alike(&Query::new(&full)) {
                near.push(((likeness.max(Likeness::Abbreviated), distance), rank));
            }
            near.arrange_by_key(|&(likeness, rank)| (rank, likeness));
            near.dedup_by_key(|(_, rank)| *rank);
        }
        near.arrange();
        let loosest = near.first().map(|((likeness, _), _)| likeness.loosest_shown_beside());
        let close =
            near.into_iter().take(3).filter(|((likeness, _), _)| Some(*likeness) <= loosest);
        close.map(|((likeness, _), rank)| (likeness, self.table.at(rank))).collect()
    }

    /// The rank of each callable tool whose name is like the query, after its likeness and distance.
    fn alike(&self, query: &Query<'_>) -> Vec<((Likeness, usize), usize)> {
        let ranks = self.table.index().candidates(query, |rank| {
            self.access(rank) == Access::Offered && self.table.at(rank).is_callable
        });
        let compare = |rank| Some((query.compare(self.table.at(rank).listed_name())?, rank));
        ranks.into_iter().filter_map(compare).collect()
    }

    /// The offered tool that `name` passes for, if any. `near` are its suggestions.
    fn imitated<'r>(
        &'r self,
        name: &str,
        near: &[(Likeness, &'r Tool)],
    ) -> Option<(&'r Tool, Imitation)> {
        if near.first().is_some_and(|(likeness, _)| *likeness == Likeness::Same) {
            return None;
        }
        let twin = (!name.is_ascii()).then(|| {
            let twins = self.table.lookalikes(name).filter(|tool| self.offers(tool));
            let shared = |tool: &Tool| {
                name.chars().zip(tool.listed_name().chars()).filter(|(a, b)| a == b).count()
            };
            twins.min_by_key(|tool| (std::cmp::Reverse(shared(tool)), tool.rank()))
        });
        if let Some(tool) = twin.flatten() {
            return Some((tool, Imitation::between(name, tool.listed_name())?));
        }
        if name.is_ascii() {
            let typos = near
                .iter()
                .filter(|(likeness, _)| matches!(likeness, Likeness::OneTypo | Likeness::TwoTypos));
            return typos
                .map(|(_, tool)| *tool)
                .find_map(|tool| Some((tool, Imitation::suspect(name, tool.listed_name())?)));
        }
        let ranks = self
            .table
            .index()
            .candidates(&Query::new(name), |rank| self.offers(self.table.at(rank)));
        let mut tools = ranks.into_iter().map(|rank| self.table.at(rank));
        tools.find_map(|tool| Some((tool, Imitation::suspect(name, tool.listed_name())?)))
    }

    /// Why a tool is disabled.
    fn fault(&self, tool: &Tool) -> Reason {
        match (self.table.clash(tool), &tool.definition.input) {
            (Some(Clash::Duplicate), _) => Reason::Duplicate,
            (Some(Clash::Twin(_)), _) => Reason::Confusable,
            (None, input) => input.as_ref().err().copied().unwrap_or(Reason::BadSchema),
        }
    }

    /// The refusal of a call to a disabled tool, or of a result whose schema is unusable.
    pub(super) fn unavailable(&self, tool: &Tool, role: Role) -> Refusal {
        let (name, reason) = (quoted(tool.listed_name()), self.fault(tool));
        let mut errors =
            tool.definition.diagnostics.iter().filter(|found| found.severity == Severity::Error);
        let cause =
            match (reason, errors.find(|found| found.disables() == (role == Role::Arguments))) {
                (Reason::Duplicate, _) => "different definitions share its name".into(),
                (Reason::Confusable, _) => "its name imitates another tool's".into(),
                (Reason::BadName, Some(found)) => found.message.clone(),
                (_, Some(found)) => format!(
                    "its definition cannot be used ({}: {})",
                    escaped(&found.path),
                    found.message
                ),
                (_, None) => "its definition cannot be used".into(),
            };
        let (message, hint) = match role {
            Role::Arguments => (
                format!("The tool {name} is unavailable: {cause}."),
                "No change to the call will help, so do not repeat it. Use another tool, or tell whoever maintains this one.",
            ),
            Role::Result => (
                format!("The results of {name} cannot be checked: {cause}."),
                "Tell whoever maintains the tool.",
            ),
        };
        self.subject(Some(tool.listed_name())).refusal(Code::ToolUnavailable, reason, message, hint)
    }

    pub(super) fn subject<'s>(&'s self, name: Option<&'s str>) -> Subject<'s> {
        Subject::new(&self.catalog.settings.reporting, name, Role::Arguments)
    }

    fn no_such(&self, name: &str) -> String {
        (self.profile().rules().unknown_tool)(name, &self.catalog.settings.example_tool)
    }

    fn where_listed(&self) -> &'static str {
        self.profile().rules().where_listed
    }

    fn see_the_list(&self) -> String {
        format!("Do not repeat this name. Use one of the tools{}.", self.where_listed())
    }
}

fn difference(likeness: Likeness, bare: Undecorated<'_>) -> &'static str {
    match likeness {
        _ if bare.had_token => {
            "A chat-template token has leaked into the name: send the name alone."
        }
        _ if bare.had_extras => "Send the name alone, with no quotes, brackets or arguments.",
        Likeness::Renamed => "That is the name that it is listed under.",
        Likeness::Same => "Leave out the blanks around the name.",
        Likeness::Style => "Names are exact: the case or the separators differ.",
        Likeness::ExtraNamespace if bare.unprefixed().is_some() => {
            "Leave out the prefix before the name."
        }
        Likeness::ExtraNamespace | Likeness::ExtraStart => {
            "It has no such prefix, so check that it is the one that you meant."
        }
        Likeness::MissingNamespace | Likeness::MissingStart => "The name needs its prefix.",
        Likeness::WrongNamespace => {
            "The prefix differs, so check that it is the service that you meant."
        }
        Likeness::OneTypo | Likeness::TwoTypos => "The spelling differs.",
        Likeness::Abbreviated => {
            "Its words are written in full, so check that it is the one that you meant."
        }
        Likeness::Reordered => "The words are in another order.",
        Likeness::KindredVerb | Likeness::OtherVerb => {
            "The verb differs, so check that it does what you want. Do not repeat the name that you sent."
        }
        Likeness::OtherEffect => {
            "By its verb it changes things, and the name that you sent only reads, so check that it does what you want. Do not repeat that name."
        }
        Likeness::SharedWords | Likeness::FewerWords => {
            "Only some words are the same, so check that it does what you want. Do not repeat the name that you sent."
        }
    }
}

impl From<Miss<'_, '_>> for Refusal {
    fn from(miss: Miss<'_, '_>) -> Self {
        miss.explain()
    }
}

impl fmt::Display for Miss<'_, '_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.explain().fmt(out)
    }
}

impl fmt::Debug for Miss<'_, '_> {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Miss").field(&String::from_utf8_lossy(self.name)).finish()
    }
}

impl std::error::Error for Miss<'_, '_> {}
