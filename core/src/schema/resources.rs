//! The schemas that the host has supplied for references to lead to.

use std::sync::Arc;

use foldhash::{HashMap, HashSet};
use jsonschema::{Retrieve, Uri};

use super::Unusable;
use super::lenient::{
    RelocationIndex, for_each_pointer, read_resource, resource_uris, reuses_any_of,
};
use super::references::default_base;
use crate::json::{Number, Value};
use crate::stack::with_load_stack;

#[derive(Debug, Clone)]
pub(crate) struct Resources(Arc<Documents>);

#[derive(Debug, Default)]
struct Documents {
    by_uri: HashMap<String, Value<'static>>,
    survey: Survey,
    relocations: RelocationIndex,
    /// The URIs that a document has a JSON Pointer into, and that no document is supplied for.
    /// Such a URI may be the `$id` of a tool's schema.
    pointed_into: HashSet<String>,
}

impl Resources {
    /// Reads the documents leniently, and updates their references to each other.
    pub(crate) fn new(documents: impl IntoIterator<Item = (String, Value<'static>)>) -> Self {
        let (mut this, mut read) = (Documents::default(), Vec::new());
        for (uri, mut document) in documents {
            // No reference can lead to a document whose URI is not valid.
            if let Ok(uri) = jsonschema::uri::from_str(uri.trim_end_matches('#')) {
                this.relocations.merge(with_load_stack(|| read_resource(&mut document, &uri)));
                read.push((uri, document));
            }
        }
        for (uri, mut document) in read {
            with_load_stack(|| {
                let own = resource_uris(&mut document, &uri);
                this.relocations.update_references(&mut document, &uri, &own);
                for_each_pointer(&mut document, &uri, |resource, _| {
                    this.pointed_into.extend((!own.contains(resource)).then(|| resource.into()));
                    None
                });
            });
            this.by_uri.insert(uri.into_string(), document);
        }
        this.pointed_into.retain(|uri| !this.by_uri.contains_key(uri));
        this.survey = Survey::of(this.by_uri.values());
        Self(Arc::new(this))
    }

    pub(super) fn survey(&self) -> &Survey {
        &self.0.survey
    }

    /// A copy of a tool's schema whose references lead to where the lenient readings have moved the
    /// subschemas of these documents, or `None` if the schema will do as it is.
    pub(super) fn with_updated_references<'a>(
        &self,
        schema: &Value<'a>,
    ) -> Result<Option<Value<'a>>, Unusable> {
        let Documents { relocations, pointed_into, .. } = &*self.0;
        if relocations.is_empty() && pointed_into.is_empty() {
            return Ok(None);
        }
        let (mut schema, uri) = (schema.clone(), default_base());
        let own = resource_uris(&mut schema, &uri);
        // All tools share the documents, so a pointer in one cannot be updated for this tool.
        if !own.is_disjoint(pointed_into) && reuses_any_of(&schema) {
            return Err(Unusable::new(
                "one of the `resources` points into this schema, where `nullable` beside `allOf`, `anyOf` and `oneOf` moves subschemas",
            ));
        }
        relocations.update_references(&mut schema, &uri, &own);
        Ok(Some(schema))
    }
}

impl Retrieve for Resources {
    fn retrieve(
        &self,
        uri: &Uri<String>,
    ) -> Result<serde_json::Value, Box<dyn std::error::Error + Send + Sync>> {
        Ok(self.0.by_uri.get(uri.as_str()).ok_or("not among the resources")?.to_serde())
    }
}

/// What some documents hold anywhere, whether it is used or not.
#[derive(Debug, Default)]
pub(super) struct Survey {
    pub(super) objects: usize,
    pub(super) ids: usize,
    pub(super) has_dynamic_anchor: bool,
    pub(super) has_multiple_of: bool,
    /// The numbers that an integer beyond 64 bits could be rounded to, by the bits of their
    /// doubles; `None` where different ones share a double.
    pub(super) large: HashMap<u64, Option<Number>>,
}

impl Survey {
    pub(super) fn of<'v, 'a: 'v>(documents: impl IntoIterator<Item = &'v Value<'a>>) -> Self {
        let mut survey = Self::default();
        for value in documents.into_iter().flat_map(Value::descendants) {
            survey.objects += usize::from(matches!(value, Value::Object(_)));
            survey.ids += usize::from(value.get("$id").is_some());
            survey.has_dynamic_anchor |=
                value.get("$dynamicAnchor").or(value.get("$recursiveAnchor")).is_some();
            survey.has_multiple_of |= value.get("multipleOf").is_some();
            if let Value::Number(number) = value
                && (number.to_f64() >= u64::MAX as f64 || number.to_f64() <= i64::MIN as f64)
            {
                let known =
                    survey.large.entry(number.to_f64().to_bits()).or_insert(Some(number.clone()));
                known.take_if(|known| known.compare(number).is_ne());
            }
        }
        survey
    }
}
