//! The schemas that the host has supplied for references to lead to.

use std::sync::Arc;

use foldhash::HashMap;
use jsonschema::{Retrieve, Uri};

use crate::json::{Number, Value};

#[derive(Debug, Clone)]
pub(crate) struct Resources(Arc<(HashMap<String, Value<'static>>, Survey)>);

impl Resources {
    pub(crate) fn new(documents: impl IntoIterator<Item = (String, Value<'static>)>) -> Self {
        let normalized = documents.into_iter().map(|(uri, document)| {
            let parsed = jsonschema::uri::from_str(uri.trim_end_matches('#'));
            (parsed.map_or(uri, |parsed| parsed.into_string()), document)
        });
        let documents: HashMap<_, _> = normalized.collect();
        let survey = Survey::of(documents.values());
        Self(Arc::new((documents, survey)))
    }

    pub(super) fn survey(&self) -> &Survey {
        &self.0.1
    }
}

impl Retrieve for Resources {
    fn retrieve(
        &self,
        uri: &Uri<String>,
    ) -> Result<serde_json::Value, Box<dyn std::error::Error + Send + Sync>> {
        Ok(self.0.0.get(uri.as_str()).ok_or("not among the resources")?.to_serde())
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
