//! References that are more than a pointer into their own document: anchors, `$id`, dynamic
//! references and `resources`. jsonschema resolves them; nothing is ever fetched or opened.

use std::sync::Arc;

use foldhash::HashMap;
use jsonschema::{Draft, ReferencingError, Registry, Retrieve, Uri};
use jsonschema_graph::{Keyword, NodeId, SchemaGraph};

use super::Unusable;
use crate::json::{Number, Value};
use crate::refusal::quoted;

const BASE: &str = "json-schema:///";

/// The schemas that the host has supplied, by URI.
#[derive(Debug, Clone, Default)]
pub(crate) struct Resources(Arc<HashMap<String, Value<'static>>>);

impl Resources {
    pub(crate) fn new(documents: impl IntoIterator<Item = (String, Value<'static>)>) -> Self {
        let normalized = documents.into_iter().map(|(uri, document)| {
            let parsed = jsonschema::uri::from_str(uri.trim_end_matches('#'));
            (parsed.map_or(uri, |parsed| parsed.into_string()), document)
        });
        Self(Arc::new(normalized.collect()))
    }

    pub(super) fn documents(&self) -> Vec<&Value<'_>> {
        self.0.values().collect()
    }
}

impl Retrieve for Resources {
    fn retrieve(
        &self,
        uri: &Uri<String>,
    ) -> Result<serde_json::Value, Box<dyn std::error::Error + Send + Sync>> {
        Ok(self.0.get(uri.as_str()).ok_or("not among the resources")?.to_serde())
    }
}

/// A schema that references lead to. Each `$ref` in it holds the index of another target.
pub(super) struct Target {
    pub(super) schema: Value<'static>,
    pub(super) draft: Draft,
    pub(super) place: String,
}

/// The root of `document`, and then every schema that it refers to.
pub(super) fn gather(document: &Value<'_>, resources: &Resources) -> Result<Vec<Target>, Unusable> {
    let root = document.to_serde();
    let draft = Draft::default().detect(&root);
    let resolve = |error| unresolved(&error);
    let registry = Registry::new().retriever(resources.clone()).draft(draft);
    let registry = registry.add(BASE, draft.create_resource_ref(&root)).map_err(resolve)?;
    let registry = registry.skip_ignored_conditionals().prepare().map_err(resolve)?;
    let base = jsonschema::uri::from_str(BASE).map_err(resolve)?;
    let graph = SchemaGraph::build(registry.resolver(base).lookup("").map_err(resolve)?)
        .map_err(resolve)?;

    let mut gatherer = Gatherer {
        nodes: graph.nodes().map(|id| (address(graph.node(id).contents()), id)).collect(),
        indexes: HashMap::from_iter([(graph.root(), 0)]),
        order: vec![graph.root()],
        copied: 0,
        graph: &graph,
    };
    let mut targets = Vec::new();
    while let Some(&id) = gatherer.order.get(targets.len()) {
        let node = graph.node(id);
        targets.push(Target {
            schema: gatherer.copy(node.contents()),
            draft: node.draft(),
            place: node.pointer().to_owned(),
        });
        if gatherer.copied > MAX_VALUES {
            let cause = format!(
                "the schema and what it refers to are over the limit of {MAX_VALUES} values"
            );
            return Err(Unusable::new(cause));
        }
    }
    Ok(targets)
}

const MAX_VALUES: usize = 1_000_000;

fn address(value: &serde_json::Value) -> usize {
    std::ptr::from_ref(value).addr()
}

struct Gatherer<'g> {
    graph: &'g SchemaGraph<'g>,
    nodes: HashMap<usize, NodeId>,
    indexes: HashMap<NodeId, usize>,
    order: Vec<NodeId>,
    copied: usize,
}

impl Gatherer<'_> {
    fn copy(&mut self, value: &serde_json::Value) -> Value<'static> {
        self.copied += 1;
        match value {
            serde_json::Value::Null => Value::Null,
            serde_json::Value::Bool(value) => (*value).into(),
            serde_json::Value::Number(number) => {
                Number::parse(&number.to_string()).map_or(Value::Null, Value::Number)
            }
            serde_json::Value::String(text) => text.clone().into(),
            serde_json::Value::Array(items) => items.iter().map(|item| self.copy(item)).collect(),
            serde_json::Value::Object(members) => {
                let members =
                    members.iter().map(|(key, value)| (key.clone().into(), self.copy(value)));
                let mut copy = Value::Object(members.collect());
                if let Some(&id) = self.nodes.get(&address(value)) {
                    let edges = self.graph.edges(id);
                    match edges.iter().find(|edge| edge.keyword == Keyword::Ref) {
                        Some(edge) => copy.set("$ref", self.index(edge.target).to_string().into()),
                        None => drop(copy.remove("$ref")),
                    }
                }
                copy
            }
        }
    }

    fn index(&mut self, target: NodeId) -> usize {
        *self.indexes.entry(target).or_insert_with(|| {
            self.order.push(target);
            self.order.len() - 1
        })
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
