//! A tool as a registry hands it out.

use std::fmt;
use std::sync::Arc;

use super::Definition;
use crate::json::Value;
use crate::names::Ends;
use crate::provider::{Format, Lister, Provider, WayBack};
use crate::text::hex;

/// A tool of a [`Registry`](crate::Registry). It is cheap to clone, and outlives the registry.
#[derive(Clone)]
#[repr(align(64))]
pub struct Tool {
    pub(super) ends: Ends,
    pub(super) listed_name: Box<str>,
    pub(crate) definition: Arc<Definition>,
    pub(super) rank: u32,
    pub(crate) is_callable: bool,
    /// The provider in whose dialect its view lists it.
    pub(crate) provider: Option<Provider>,
}

impl Tool {
    /// The real name, server included.
    pub fn name(&self) -> &str {
        &self.definition.name
    }

    /// The name by which the view that gave out this tool knows it.
    #[inline]
    pub fn listed_name(&self) -> &str {
        &self.listed_name
    }

    /// The server, or the namespace, that the tool belongs to.
    pub fn server(&self) -> Option<&str> {
        self.definition.origin.server.as_deref()
    }

    /// The name that its server knows it by.
    pub fn local_name(&self) -> &str {
        &self.name()[self.definition.local_start..]
    }

    /// The tool's place among all the names of its catalog: below
    /// [`Registry::ranks`](crate::Registry::ranks), and the same in every view. It suits a table of
    /// handlers.
    #[inline]
    pub fn rank(&self) -> usize {
        self.rank as usize
    }

    /// The description, if there is one.
    pub fn description(&self) -> Option<String> {
        self.definition.fields().get("description")?.as_str().map(str::to_owned)
    }

    /// The schema that arguments are checked against. It is the tool's own, in any view.
    pub fn input_schema(&self) -> Value<'_> {
        let definition = &self.definition;
        let mut listed =
            Lister::new(Format::Mcp).write(definition.fields(), None, &definition.resources);
        listed.remove("inputSchema").unwrap_or_default()
    }

    /// The schema that results are checked against, if there is a usable one.
    pub fn output_schema(&self) -> Option<Value<'_>> {
        self.definition.fields().remove("outputSchema")
    }

    /// The definition as [`Registry::list_tools`](crate::Registry::list_tools) writes it in a list of one.
    pub fn definition(&self, format: Format) -> Value<'_> {
        self.listed(&mut Lister::new(format))
    }

    pub(crate) fn listed(&self, lister: &mut Lister) -> Value<'_> {
        let mut fields = self.definition.fields();
        fields.set("name", self.listed_name().into());
        lister.write(fields, self.provider, &self.definition.resources)
    }

    /// How to convert a call from the listed form, unless that is the tool's own.
    #[inline]
    pub(crate) fn way_back(&self) -> Option<&WayBack> {
        self.definition.way_back(self.provider?)
    }

    /// SHA-256, in hex, of the definition in a canonical form. Any change but of key order or
    /// spacing changes it.
    pub fn fingerprint(&self) -> String {
        hex(self.definition.fingerprint())
    }
}

/// Tools are equal if their definitions are.
impl PartialEq for Tool {
    fn eq(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.definition, &other.definition)
            || self.definition.fingerprint() == other.definition.fingerprint()
    }
}

impl Eq for Tool {}

impl fmt::Debug for Tool {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.debug_tuple("Tool").field(&self.name()).finish()
    }
}
