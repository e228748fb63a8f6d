//! From the text of one or more catalogs to a [`Catalog`].

use std::sync::Arc;

use super::definition::Origin;
use super::split::{LooseEntry, entries};
use super::{Catalog, Definition, Diagnostic, Table};
use crate::catalog::Settings;
use crate::json::{Limits, Member, Value};
use crate::provider::Neutral;
use crate::refusal::{Reason, Refusal};
use crate::schema::PatternPool;
use crate::stack::with_load_stack;
use crate::text::quoted;

/// One catalog's text, and the server that it belongs to if several are being joined.
pub(crate) struct Listing<'a> {
    pub(crate) server: Option<&'a str>,
    pub(crate) text: &'a str,
}

impl Catalog {
    /// Definitions that `previous` has compiled already are shared with it.
    pub(crate) fn load(
        settings: Settings,
        listings: &[Listing<'_>],
        is_joined: bool,
        previous: Option<&Catalog>,
    ) -> Result<Self, Refusal> {
        let mut loader = Loader {
            settings: &settings,
            previous: previous.map(|catalog| &*catalog.table),
            patterns: PatternPool::default(),
            definitions: Vec::new(),
            notes: Vec::new(),
        };
        with_load_stack(|| listings.iter().try_for_each(|listing| loader.listing(listing)))?;
        let Loader { definitions, notes, .. } = loader;
        let (table, unlisted) = Table::new(definitions);
        let servers = listings.iter().filter_map(|listing| listing.server.map(Into::into));
        Ok(Self {
            settings,
            table: Arc::new(table),
            safe_tables: Default::default(),
            unlisted,
            notes,
            servers: is_joined.then(|| servers.collect()),
        })
    }
}

struct Loader<'l> {
    settings: &'l Settings,
    previous: Option<&'l Table>,
    patterns: PatternPool,
    definitions: Vec<Arc<Definition>>,
    notes: Vec<Diagnostic>,
}

impl Loader<'_> {
    fn listing(&mut self, listing: &Listing<'_>) -> Result<(), Refusal> {
        if listing.server == Some("") {
            return Err(Refusal::bad_catalog(Reason::BadName, "A server's name is empty."));
        }
        let whose =
            listing.server.map(|server| format!("Server {}: ", quoted(server))).unwrap_or_default();
        let entries = entries(listing.text)
            .map_err(|why| Refusal::bad_catalog(why.reason(), format!("{whose}{why}")))?;
        if entries.is_partial {
            let message = format!(
                "{whose}the reply has a `nextCursor`, so it holds only one page of the tools"
            );
            self.notes.push(Diagnostic::warning(None, "partial_list", "", message));
        }
        // One server's patterns must not use up the room for another's.
        self.patterns = PatternPool::default();
        let origin = Origin { server: listing.server.map(Into::into), is_declaration: false };
        for (index, entry) in entries.texts.iter().enumerate() {
            self.entry(entry.get(), &origin, &|| format!("{whose}entry {}", index + 1), true);
        }
        Ok(())
    }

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
        let neutral = Neutral::of(entry, origin.is_declaration);
        let Some(local) =
            neutral.fields.get("name").and_then(Value::as_str).filter(|name| !name.is_empty())
        else {
            let why = nameless(&neutral, is_object, &place());
            return Arc::new(Definition::disabled(
                text,
                origin.clone(),
                "",
                0,
                Reason::BadName,
                why,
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
            neutral,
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
        Definition::disabled(text, origin.clone(), &name, local_start, Reason::BadSchema, why)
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
fn nameless(neutral: &Neutral<'_>, is_object: bool, place: &str) -> Diagnostic {
    // Gemini's own tools are objects of objects, such as `{"googleSearch": {}}`.
    let is_geminis = |(key, value): &Member<'_>| {
        key != "inputSchema" && matches!(value, Value::Object(_)) && value.get("name").is_none()
    };
    let (fields, kind) = (neutral.fields.members(), neutral.built_in.as_deref());
    let fault = if !is_object {
        "is not an object"
    } else if kind == Some("object") || neutral.fields.get("properties").is_some() {
        "is a schema, not a definition. Put it under `inputSchema`, beside a `name`"
    } else if kind.is_some() || !fields.is_empty() && fields.iter().all(is_geminis) {
        let message = format!("{place} is a provider's own tool, not a function");
        return Diagnostic::warning(None, "skipped", "", message);
    } else {
        "has no `name`, or one that is empty or not a string"
    };
    Diagnostic::error(None, "bad_name", "/name", format!("{place} {fault}"))
}
