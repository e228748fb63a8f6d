//! From the text of one or more catalogs to a [`Catalog`].

use std::borrow::Cow;
use std::sync::Arc;

use super::definition::Origin;
use super::servers::label;
use super::split::{LooseEntry, entries};
use super::{Catalog, Definition, Diagnostic, FailedServer, Table};
use crate::catalog::Settings;
use crate::json::{Limits, Member, Value};
use crate::provider::Normalized;
use crate::refusal::{Reason, Refusal};
use crate::schema::PatternPool;
use crate::stack::with_load_stack;

/// One catalog's text, and the server that it belongs to if several are being joined.
pub(crate) struct Listing<'a> {
    pub(crate) server: Option<&'a str>,
    /// `Err` if its bytes are not text.
    pub(crate) text: Result<Cow<'a, str>, Refusal>,
}

impl Catalog {
    /// Definitions that `previous` has compiled already are shared with it.
    pub(crate) fn load(
        settings: &Settings,
        listings: &[Listing<'_>],
        is_joined: bool,
        previous: Option<&Catalog>,
    ) -> Result<Self, Refusal> {
        let servers = listings.iter().filter_map(|listing| listing.server.map(Into::into));
        let loader = Loader { previous: previous.map(|old| &*old.table), ..Loader::new(settings) };
        loader.load(listings, is_joined.then(|| servers.collect()))
    }

    /// This catalog with one server's tools replaced, or added if the server is new.
    pub(crate) fn with_server(
        &self,
        server: &str,
        text: Result<Cow<'_, str>, Refusal>,
    ) -> Result<Self, Refusal> {
        let Some(mut servers) = self.servers.clone() else {
            return Err(Refusal::bad_option(
                "This registry joins no servers, so its update takes no `server`.",
            ));
        };
        if !servers.iter().any(|known| **known == *server) {
            servers.push(server.into());
        }
        let others = self.definitions().filter(|kept| self.server_of(kept) != Some(server));
        let mut loader = Loader {
            previous: Some(&self.table),
            definitions: others.cloned().collect(),
            partial_lists: self.partial_lists.clone(),
            failed_servers: self.failed_servers.clone(),
            ..Loader::new(&self.settings)
        };
        loader.partial_lists.retain(|other| other.as_deref() != Some(server));
        loader.failed_servers.retain(|other| *other.name != *server);
        loader.load(&[Listing { server: Some(server), text }], Some(servers))
    }
}

struct Loader<'l> {
    settings: &'l Settings,
    previous: Option<&'l Table>,
    patterns: PatternPool,
    definitions: Vec<Arc<Definition>>,
    partial_lists: Vec<Option<Box<str>>>,
    failed_servers: Vec<FailedServer>,
}

impl<'l> Loader<'l> {
    fn new(settings: &'l Settings) -> Self {
        Self {
            settings,
            previous: None,
            patterns: PatternPool::default(),
            definitions: Vec::new(),
            partial_lists: Vec::new(),
            failed_servers: Vec::new(),
        }
    }

    fn load(
        mut self,
        listings: &[Listing<'_>],
        servers: Option<Vec<Box<str>>>,
    ) -> Result<Catalog, Refusal> {
        if servers.iter().flatten().any(|server| server.is_empty()) {
            return Err(Refusal::bad_catalog(Reason::BadName, "A server's name is empty."));
        }
        with_load_stack(|| listings.iter().try_for_each(|listing| self.listing(listing)))?;
        let (table, unlisted) = Table::new(self.definitions);
        Ok(Catalog {
            settings: self.settings.clone(),
            table: Arc::new(table),
            view_tables: Default::default(),
            unlisted,
            partial_lists: self.partial_lists,
            failed_servers: self.failed_servers,
            servers,
        })
    }

    fn listing(&mut self, listing: &Listing<'_>) -> Result<(), Refusal> {
        let whose = label(listing.server);
        let entries = match (
            listing.text.as_deref().map_err(Refusal::clone).and_then(entries),
            listing.server,
        ) {
            (Ok(entries), _) => entries,
            (Err(why), None) => return Err(why),
            (Err(why), Some(_)) if self.settings.strict => {
                return Err(Refusal::bad_catalog(why.reason(), whose + why.message()));
            }
            (Err(why), Some(name)) => {
                let (name, reason, cause) = (name.into(), why.reason(), why.message().into());
                self.failed_servers.push(FailedServer { name, reason, cause });
                return Ok(());
            }
        };
        if entries.is_partial {
            self.partial_lists.push(listing.server.map(Into::into));
        }
        // One server's patterns must not use up the room for another's.
        self.patterns = PatternPool::default();
        let origin = Origin { server: listing.server.map(Into::into), ..Origin::default() };
        for (index, entry) in entries.texts.iter().enumerate() {
            self.entry(entry.get(), &origin, &|| format!("{whose}entry {}", index + 1), true);
        }
        Ok(())
    }

    /// Loads one entry of a list: a definition, or a group of them such as an OpenAI namespace.
    /// `place` says which entry it is, for a message.
    fn entry(
        &mut self,
        text: &str,
        origin: &Origin,
        place: &dyn Fn() -> String,
        may_be_group: bool,
    ) {
        let parsed = Value::parse(text.as_bytes(), Limits::NONE);
        let group_keys = ["tools", "functionDeclarations", "function_declarations"];
        let is_group = parsed
            .as_ref()
            .map_or(true, |entry| group_keys.iter().any(|key| entry.get(key).is_some()));
        if may_be_group
            && is_group
            && let Some((namespace, members)) = LooseEntry::of(text).group()
        {
            let origin = Origin {
                server: namespace
                    .as_ref()
                    .map(|name| self.join(origin, name).0.into())
                    .or(origin.server.clone()),
                is_declaration: namespace.is_none(),
                namespace: namespace.map(Into::into),
            };
            for (index, member) in members.iter().enumerate() {
                self.entry(
                    member.get(),
                    &origin,
                    &|| format!("{}, member {}", place(), index + 1),
                    false,
                );
            }
            return;
        }
        let definition = match parsed {
            Ok(entry) => self.definition(text, entry, origin, place),
            Err(why) => Arc::new(self.unreadable(text, &why.into(), origin, place)),
        };
        self.definitions.push(definition);
    }

    fn definition(
        &mut self,
        text: &str,
        entry: Value<'_>,
        origin: &Origin,
        place: &dyn Fn() -> String,
    ) -> Arc<Definition> {
        let is_object = matches!(entry, Value::Object(_));
        let normalized = Normalized::of(entry, origin.is_declaration);
        let Some(local) =
            normalized.fields.get("name").and_then(Value::as_str).filter(|name| !name.is_empty())
        else {
            let why = nameless(&normalized, is_object, &place());
            return Arc::new(Definition::disabled(
                text,
                origin.clone(),
                "",
                0,
                Reason::BadName,
                why,
                self.settings,
            ));
        };
        let (name, local_start) = self.join(origin, local);
        if let Some(old) = self.unchanged(&name, text, origin) {
            old.schemas().for_each(|schema| self.patterns.adopt(schema.patterns()));
            return old;
        }
        Arc::new(Definition::compile(
            text,
            origin.clone(),
            (&name, local_start),
            normalized,
            self.settings,
            &mut self.patterns,
        ))
    }

    fn unchanged(&self, name: &str, text: &str, origin: &Origin) -> Option<Arc<Definition>> {
        let old = &self.previous?.find(name.as_bytes())?.definition;
        let read =
            |text: &'_ str| Value::parse(text.as_bytes(), Limits::NONE).ok().map(Value::into_owned);
        let is_same = *old.text == *text || read(&old.text) == read(text);
        (is_same && old.origin == *origin && !old.was_crowded_out).then(|| old.clone())
    }

    /// Disables an entry that is not strict JSON, under its name if that can still be told.
    fn unreadable(
        &self,
        text: &str,
        why: &Refusal,
        origin: &Origin,
        place: &dyn Fn() -> String,
    ) -> Definition {
        let entry = LooseEntry::of(text);
        let local = entry
            .function
            .map_or(entry.name, |function| function.name)
            .filter(|name| !name.is_empty());
        let joined = local
            .map(|local| self.join(origin, &local))
            .filter(|(name, _)| name.len() <= crate::names::MAX_NAME_BYTES);
        let (name, local_start) = joined.unwrap_or_default();
        let path = why.issues().first().map_or("", |issue| &issue.path);
        let message = format!("{} is not strict JSON. {}", place(), why.message());
        let why = Diagnostic::error(
            Some(name.as_str()).filter(|name| !name.is_empty()),
            "bad_schema",
            path,
            message,
        );
        Definition::disabled(
            text,
            origin.clone(),
            &name,
            local_start,
            Reason::BadSchema,
            why,
            self.settings,
        )
    }

    /// The whole name, and where the tool's own starts in it.
    fn join(&self, origin: &Origin, local: &str) -> (String, usize) {
        let name = match &origin.server {
            Some(server) => [server, self.settings.separator.as_str(), local].concat(),
            None => local.to_owned(),
        };
        let local_start = name.len() - local.len();
        (name, local_start)
    }
}

/// What an entry is that has no name. `place` says which one it is.
fn nameless(normalized: &Normalized<'_>, is_object: bool, place: &str) -> Diagnostic {
    // Gemini's own tools are objects of objects, such as `{"googleSearch": {}}`.
    let is_geminis = |(key, value): &Member<'_>| {
        key != "inputSchema" && matches!(value, Value::Object(_)) && value.get("name").is_none()
    };
    let (fields, kind) = (normalized.fields.members(), normalized.built_in.as_deref());
    let fault = if !is_object {
        "is not an object"
    } else if kind == Some("object") || normalized.fields.get("properties").is_some() {
        "is a schema, not a definition. Put it under `inputSchema`, beside a `name`"
    } else if kind.is_some() || !fields.is_empty() && fields.iter().all(is_geminis) {
        let message = format!("{place} is a provider's own tool, not a function");
        return Diagnostic::warning(None, "skipped", "", message);
    } else {
        "has no `name`, or one that is empty or not a string"
    };
    Diagnostic::error(None, "bad_name", "/name", format!("{place} {fault}"))
}
