//! References that are more than a pointer into their own document: anchors, `$id`, dynamic
//! references and `resources`. jsonschema resolves them; nothing is ever fetched or opened.

use foldhash::{HashMap, HashSet};
use jsonschema::{Draft, ReferencingError, Registry, Uri};
use jsonschema_graph::{Keyword, NodeId, SchemaGraph};

use super::Unusable;
use super::resources::{Resources, Survey};
use super::subschemas::for_each_subschema;
use crate::json::{Member, Number, Value};
use crate::text::quoted;

const BASE: &str = "json-schema:///";
const MAX_VALUES: usize = 1_000_000;
const MAX_ID_BYTES: usize = 2048;
const MAX_COMPILATIONS: usize = 10_000;
/// What a `$ref` in a [`Target`] has before the index of another.
pub(super) const TARGETS: &str = "#/definitions/";

/// The base URI of a tool's schema that has no `$id`.
pub(super) fn default_base() -> Uri<String> {
    jsonschema::uri::from_str(BASE).expect("it is a valid URI")
}

/// Limits the length of a base URI, which is read or copied once for each reference under it.
pub(super) fn check_ids(document: &Value<'_>) -> Result<(), Unusable> {
    // A relative `$id` is added to the ones around it.
    fn longest_chain(value: &Value<'_>, keywords: &[&str]) -> usize {
        let own = keywords.iter().filter_map(|keyword| value.get(keyword)?.as_str()).map(str::len);
        let inner = value.items().iter().chain(value.members().iter().map(|(_, member)| member));
        own.sum::<usize>() + inner.map(|inner| longest_chain(inner, keywords)).max().unwrap_or(0)
    }
    let mut drafts = document.descendants().filter_map(|value| value.get("$schema")?.as_str());
    let has_draft_4 = drafts.any(|uri| Draft::from_schema_uri(uri) == Draft::Draft4);
    if longest_chain(document, if has_draft_4 { &["$id", "id"] } else { &["$id"] }) > MAX_ID_BYTES {
        return Err(Unusable::new(format!(
            "an `$id`, with those around it, is over the limit of {MAX_ID_BYTES} bytes"
        )));
    }
    Ok(())
}

/// A schema that references lead to.
pub(super) struct Target {
    pub(super) schema: Value<'static>,
    pub(super) draft: Draft,
    pub(super) place: String,
}

/// A document with its references resolved.
pub(super) struct Gathered {
    /// The root, and then every schema that it refers to.
    pub(super) targets: Vec<Target>,
    /// Whether the targets say all that the document says: one draft, and no dynamic reference.
    is_static: bool,
    /// jsonschema compiles a resource once for each chain of resources that leads to it.
    compilations: usize,
}

impl Gathered {
    /// The targets as the members of a `definitions`, which is where their references lead.
    fn into_definitions(self) -> Vec<Member<'static>> {
        let targets = self.targets.into_iter().enumerate();
        targets.map(|(index, target)| (index.to_string().into(), target.schema)).collect()
    }

    /// The same schema with plain pointers for all its references, if it can be written so. If not,
    /// jsonschema must get the document itself, which is refused if that would take too long.
    pub(super) fn flattened(
        self,
        document: &Value<'_>,
        is_trusted: bool,
    ) -> Result<Option<Value<'static>>, Unusable> {
        if self.is_static && is_trusted {
            let mut flat = Value::object([
                ("$ref", format!("{TARGETS}0").into()),
                ("definitions", Value::Object(self.into_definitions())),
            ]);
            if let Some(draft) = document.get("$schema") {
                flat.set("$schema", draft.clone().into_owned());
            }
            return Ok(Some(flat));
        }
        if self.compilations > MAX_COMPILATIONS {
            return Err(Unusable::new(format!(
                "with dynamic references or several drafts, a schema is over the limit of {MAX_COMPILATIONS} subschemas, counted once for each way to their resource"
            )));
        }
        Ok(None)
    }
}

impl Resources {
    /// Copies all that a schema refers to into its `definitions`, and makes each `$ref` a pointer to
    /// one of those. A dynamic reference is left out, so that it takes any value.
    pub(crate) fn bundle(&self, schema: &mut Value<'_>) {
        fn drop_unresolved(schema: &mut Value<'_>) {
            for keyword in ["$dynamicRef", "$recursiveRef", "$schema"] {
                schema.remove(keyword);
            }
            // One under a keyword that the draft ignores was never resolved, and now leads nowhere.
            let index = |to: &str| to.strip_prefix(TARGETS)?.parse::<usize>().ok();
            if schema.get("$ref").and_then(Value::as_str).is_some_and(|to| index(to).is_none()) {
                schema.remove("$ref");
            }
            for_each_subschema(schema, |_, inner| drop_unresolved(inner));
        }
        let updated = self.with_updated_references(schema).ok().flatten();
        // The schema has been compiled, so its references resolve.
        let Ok(gathered) =
            crate::stack::with_load_stack(|| gather(updated.as_ref().unwrap_or(schema), self))
        else {
            return;
        };
        let mut targets = gathered.into_definitions();
        targets.iter_mut().for_each(|(_, target)| drop_unresolved(target));
        let to_root = Value::from(format!("{TARGETS}0"));
        let is_recursive = targets
            .iter()
            .flat_map(|(_, target)| target.descendants())
            .any(|value| *value == to_root);
        let mut root = if is_recursive { targets[0].1.clone() } else { targets.remove(0).1 };
        // A custom meta-schema is not copied, so its URI would lead nowhere.
        let is_draft = |uri: &Value<'_>| {
            uri.as_str().is_some_and(|uri| Draft::from_schema_uri(uri) != Draft::Unknown)
        };
        if let Some(draft) = schema.remove("$schema").filter(is_draft) {
            root.set("$schema", draft.into_owned());
        }
        root.set("definitions", Value::Object(targets));
        *schema = root;
    }
}

pub(super) fn gather(document: &Value<'_>, resources: &Resources) -> Result<Gathered, Unusable> {
    let root = document.to_serde();
    let draft = Draft::default().detect(&root);
    let resolve = |error| unresolved(&error);
    let registry = Registry::new().retriever(resources.clone()).draft(draft);
    let registry = registry.add(BASE, draft.create_resource_ref(&root)).map_err(resolve)?;
    let registry = registry.skip_ignored_conditionals().prepare().map_err(resolve)?;
    let graph = SchemaGraph::build(registry.resolver(default_base()).lookup("").map_err(resolve)?)
        .map_err(resolve)?;

    let mut gatherer = Gatherer {
        nodes: graph.nodes().map(|id| (address(graph.node(id).contents()), id)).collect(),
        indexes: HashMap::from_iter([(graph.root(), 0)]),
        order: vec![graph.root()],
        copied: 0,
        surveys: [&Survey::of([document]), resources.survey()],
        graph: &graph,
    };
    let mut targets = Vec::new();
    while let Some(&id) = gatherer.order.get(targets.len()) {
        let node = graph.node(id);
        let schema = gatherer.copy(node.contents())?;
        targets.push(Target { schema, draft: node.draft(), place: node.pointer().to_owned() });
    }
    let is_static = graph.nodes().all(|id| {
        let mut keywords = graph.edges(id).iter().map(|edge| edge.keyword);
        graph.node(id).draft() == draft
            && !keywords
                .any(|keyword| matches!(keyword, Keyword::DynamicRef | Keyword::RecursiveRef))
    });
    Ok(Gathered { targets, is_static, compilations: compilations(&graph) })
}

/// The subschemas of each resource, added up over every chain of resources from the root. It stops
/// counting just past the limit.
fn compilations(graph: &SchemaGraph<'_>) -> usize {
    let resource = |id| graph.node(id).resource().as_str();
    let mut resources = HashMap::<&str, (usize, HashSet<&str>)>::default();
    for id in graph.nodes() {
        let (size, next) = resources.entry(resource(id)).or_default();
        *size += 1;
        next.extend(graph.edges(id).iter().map(|edge| resource(edge.target)));
    }
    let (mut total, mut chains) = (0, vec![vec![resource(graph.root())]]);
    while let Some(chain) = chains.pop().filter(|_| total <= MAX_COMPILATIONS) {
        let (size, next) = &resources[chain[chain.len() - 1]];
        total += size + chain.len();
        chains.extend(
            next.iter()
                .filter(|next| !chain.contains(next))
                .map(|&next| [&chain[..], &[next]].concat()),
        );
    }
    total
}

fn address(value: &serde_json::Value) -> usize {
    std::ptr::from_ref(value).addr()
}

struct Gatherer<'g> {
    graph: &'g SchemaGraph<'g>,
    nodes: HashMap<usize, NodeId>,
    indexes: HashMap<NodeId, usize>,
    order: Vec<NodeId>,
    copied: usize,
    surveys: [&'g Survey; 2],
}

impl Gatherer<'_> {
    fn copy(&mut self, value: &serde_json::Value) -> Result<Value<'static>, Unusable> {
        self.copied += 1;
        if self.copied > MAX_VALUES {
            return Err(Unusable::new(format!(
                "the schema and what it refers to are over the limit of {MAX_VALUES} values"
            )));
        }
        Ok(match value {
            serde_json::Value::Null => Value::Null,
            serde_json::Value::Bool(value) => (*value).into(),
            serde_json::Value::Number(number) => Value::Number(self.unrounded(number)?),
            serde_json::Value::String(text) => text.clone().into(),
            serde_json::Value::Array(items) => {
                Value::Array(items.iter().map(|item| self.copy(item)).collect::<Result<_, _>>()?)
            }
            serde_json::Value::Object(members) => match self.nodes.get(&address(value)) {
                Some(&id) => self.copy_subschema(id, members)?,
                None => self.copy_members(members.iter())?,
            },
        })
    }

    fn copy_members<'m>(
        &mut self,
        members: impl Iterator<Item = (&'m String, &'m serde_json::Value)>,
    ) -> Result<Value<'static>, Unusable> {
        let members = members.map(|(key, value)| Ok((key.clone().into(), self.copy(value)?)));
        members.collect::<Result<_, _>>().map(Value::Object)
    }

    /// Leaves out all that serves only to be referred to.
    fn copy_subschema(
        &mut self,
        id: NodeId,
        members: &serde_json::Map<String, serde_json::Value>,
    ) -> Result<Value<'static>, Unusable> {
        let reference = self.graph.edges(id).iter().find(|edge| edge.keyword == Keyword::Ref);
        let stands_alone = reference.is_some() && self.graph.node(id).draft() <= Draft::Draft7;
        let is_kept = |key: &str| match key {
            "$ref" | "$id" | "id" | "$anchor" | "$dynamicAnchor" | "$recursiveAnchor" | "$defs"
            | "definitions" => false,
            _ => key == "$schema" || !stands_alone,
        };
        let mut copy = self.copy_members(members.iter().filter(|(key, _)| is_kept(key)))?;
        if let Some(edge) = reference {
            let index = *self.indexes.entry(edge.target).or_insert_with(|| {
                self.order.push(edge.target);
                self.order.len() - 1
            });
            copy.set("$ref", format!("{TARGETS}{index}").into());
        }
        Ok(copy)
    }

    /// The number as it was written, before serde_json rounded it.
    fn unrounded(&self, number: &serde_json::Number) -> Result<Number, Unusable> {
        let rounded = number.as_f64().filter(|_| number.is_f64());
        let mut written =
            self.surveys.iter().filter_map(|survey| survey.large.get(&rounded?.to_bits()));
        match (written.next(), written.next()) {
            (None, _) => {
                Ok(Number::parse(&number.to_string()).expect("serde_json's numbers are finite"))
            }
            (Some(Some(exact)), other)
                if other.is_none_or(|other| other.as_ref() == Some(exact)) =>
            {
                Ok(exact.clone())
            }
            _ => Err(Unusable::new(
                "two integers beyond 64 bits are too close to tell apart across references",
            )),
        }
    }
}

pub(super) fn unresolved(error: &ReferencingError) -> Unusable {
    Unusable::new(match error {
        ReferencingError::Unretrievable { uri, .. } => {
            format!(
                "the schema refers to {}, which is not among the `resources`; nothing is fetched",
                quoted(uri)
            )
        }
        ReferencingError::PointerToNowhere { pointer }
        | ReferencingError::InvalidArrayIndex { pointer, .. } => {
            format!("a `$ref` points to {}, where there is nothing", quoted(pointer))
        }
        ReferencingError::NoSuchAnchor { anchor } => {
            format!("a reference names the anchor {}, which is not defined", quoted(anchor))
        }
        ReferencingError::UnknownSpecification { specification } => format!(
            "`$schema` is {}, which is none of drafts 4, 6, 7, 2019-09 and 2020-12",
            quoted(specification)
        ),
        _ => "a reference or an `$id` is not a valid, unambiguous URI".into(),
    })
}
