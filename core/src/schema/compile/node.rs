//! Reads the keywords of one subschema into a node.

use std::cmp::Ordering;

use jsonschema::Draft::{self, Draft4, Draft6, Draft7, Draft201909, Draft202012};

use super::{Compiler, Halt, References};
use crate::json::{Member, Number, Value};
use crate::schema::judge::Format;
use crate::schema::keywords::Bound;
use crate::schema::shape::Property;
use crate::schema::{
    Applicator, Choices, CountRange, Deferred, Kinds, Node, Object, StringMap, Subschema, Union,
    Unusable,
};
use crate::text::{shown_step, style_digest};

const MAX_COMPOUND_CHOICES: usize = 256;

/// Whether a keyword's value has the form that its draft asks for.
type WellFormed = Result<bool, Halt>;

impl<'d> Compiler<'d, '_> {
    pub(super) fn read_node(&mut self, schema: &'d Value<'d>) -> Result<Node, Halt> {
        let mut node = Node::default();
        match schema {
            Value::Object(members) => self.read_members(&mut node, schema, members)?,
            Value::Bool(true) => {}
            Value::Bool(false) => node.types = Kinds::NONE,
            _ => node.deferred.push(Deferred::Opaque),
        }
        // Draft 4 asks more of a schema's form than the checks here do.
        self.understood &= self.draft != Draft4 && node.deferred.is_empty();
        self.summarize(&mut node);
        Ok(node)
    }

    fn read_members(
        &mut self,
        node: &mut Node,
        schema: &'d Value<'d>,
        members: &'d [Member<'d>],
    ) -> Result<(), Halt> {
        if let Some(uri) = schema.get("$schema") {
            let draft = uri.as_str().map_or(Draft::Unknown, Draft::from_schema_uri);
            self.trusted &= draft == self.draft;
            self.draft = if draft == Draft::Unknown { self.draft } else { draft };
        }
        if self.draft == Draft::Unknown {
            (self.draft, self.trusted) = (Draft::default(), false);
        }
        let (properties, required) = (schema.get("properties"), schema.get("required"));
        let declared = properties.map_or(&[][..], Value::members);
        let named = required.map_or(&[][..], Value::items);
        // Before 2019-09 the siblings of `$ref` do not apply, but they must still be well formed.
        let lone_reference = schema.get("$ref").filter(|_| self.draft <= Draft7);
        if lone_reference.is_none() || matches!(self.references, References::Local(_)) {
            let bytes = declared.iter().map(|(key, _)| key.len()).sum();
            node.object.keys = StringMap::with_capacity(declared.len().max(named.len()), bytes);
            let properties_first = members.iter().filter(|(keyword, _)| keyword == "properties");
            let others = members.iter().filter(|(keyword, _)| keyword != "properties");
            for (keyword, value) in properties_first.chain(others) {
                let well_formed = self.read_keyword(node, schema, keyword, value);
                if !well_formed.map_err(|halt| halt.under(keyword))? {
                    node.deferred.push(Deferred::Opaque);
                }
            }
        }
        if let Some(reference) = lone_reference {
            self.understood &= node.deferred.is_empty();
            *node = Node::default();
            node.applicators.push(Applicator::All(self.reference(reference)?));
        }
        Ok(())
    }

    fn read_keyword(
        &mut self,
        node: &mut Node,
        schema: &'d Value<'d>,
        keyword: &'d str,
        value: &'d Value<'d>,
    ) -> WellFormed {
        let draft = self.draft;
        let is_local = matches!(self.references, References::Local(_));
        match (keyword, value) {
            ("type", _) => return Ok(self.read_type(node, value)),
            ("description" | "title" | "$comment" | "$schema", _)
            | ("contentMediaType" | "contentEncoding", _) => {
                self.understood &= value.as_str().is_some()
            }
            ("deprecated" | "readOnly" | "writeOnly", _) => {
                self.understood &= matches!(value, Value::Bool(_))
            }
            ("examples", _) => self.understood &= matches!(value, Value::Array(_)),
            ("$id", _) if is_local && !self.is_root(schema) => return Err(Halt::NotLocal),
            ("id", _) if draft == Draft4 && is_local && !self.is_root(schema) => {
                return Err(Halt::NotLocal);
            }
            ("$dynamicRef" | "$recursiveRef", _) if is_local => return Err(Halt::NotLocal),
            ("$dynamicRef" | "$recursiveRef", _) => node.deferred.push(Deferred::Opaque),
            ("$id" | "$anchor" | "$dynamicAnchor" | "$recursiveAnchor", _)
            | ("$vocabulary" | "contentSchema", _) => self.understood = false,
            ("$ref", _) => node.applicators.push(Applicator::All(self.reference(value)?)),
            ("$defs" | "definitions", Value::Object(_)) if !is_local => {}
            ("$defs" | "definitions", Value::Object(members)) => {
                for (name, schema) in members {
                    self.target(schema, draft, || format!("/{keyword}{}", shown_step(name)).into());
                }
            }
            ("$defs" | "definitions", _) => self.understood = false,

            ("enum", Value::Array(members)) => self.read_choices(node, "enum", members)?,
            ("const", _) if draft >= Draft6 => {
                self.read_choices(node, "const", std::slice::from_ref(value))?
            }

            ("minLength" | "maxLength", _) => {
                return Ok(read_end(
                    &mut node.string.get_or_insert_default().length,
                    keyword,
                    value,
                ));
            }
            ("pattern", Value::String(source)) => {
                let keywords = node.string.get_or_insert_default();
                keywords.pattern = Some(self.pattern(source)?);
                keywords.format_name = schema.get("format").and_then(Value::as_str).map(Into::into);
            }
            ("format", Value::String(name)) if self.options.formats => {
                let keywords = node.string.get_or_insert_default();
                keywords.format = Some(Format::compile(name, draft)?);
                keywords.format_name = Some(name.as_ref().into());
            }
            ("format", _) => self.understood &= value.as_str().is_some(),

            ("exclusiveMinimum" | "exclusiveMaximum", Value::Bool(_)) if draft == Draft4 => {}
            (
                "minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum",
                Value::Number(limit),
            ) => {
                let is_minimum = keyword.ends_with("inimum");
                let flag = if is_minimum { "exclusiveMinimum" } else { "exclusiveMaximum" };
                node.number.get_or_insert_default().bounds.push(Bound {
                    limit: limit.clone(),
                    side: if is_minimum { Ordering::Greater } else { Ordering::Less },
                    exclusive: keyword == flag || schema.get(flag) == Some(&Value::Bool(true)),
                });
            }
            ("multipleOf", Value::Number(divisor)) if divisor.to_f64() > 0.0 => {
                let divisor = divisor.to_exact_serde();
                let divisor = divisor
                    .ok_or_else(|| Unusable::new("the divisor is over the limit of 64 bits"))?;
                node.number.get_or_insert_default().multiple_of = Some(divisor);
            }

            ("allOf", Value::Array(members)) if !members.is_empty() => {
                node.applicators.extend(self.subschemas(members)?.into_iter().map(Applicator::All));
            }
            ("anyOf" | "oneOf", Value::Array(members)) if !members.is_empty() => {
                node.applicators.push(Applicator::Union(Box::new(Union {
                    branches: self.subschemas(members)?,
                    exclusive: keyword == "oneOf",
                    only: [None; 6],
                    tag: None,
                    strings: None,
                })));
            }
            ("not", _) => node.applicators.push(Applicator::Not(self.subschema(value)?)),
            ("if", _) if draft >= Draft7 => {
                let condition = self.subschema(value)?;
                node.applicators.push(Applicator::If([
                    condition,
                    self.sibling(schema, "then")?,
                    self.sibling(schema, "else")?,
                ]));
            }
            ("then" | "else", _) => self.understood &= schema.get("if").is_some(),

            ("enum" | "pattern" | "multipleOf" | "allOf" | "anyOf" | "oneOf", _)
            | ("minimum" | "maximum" | "exclusiveMinimum" | "exclusiveMaximum", _) => {
                return Ok(false);
            }
            _ => return self.read_object_keyword(node, schema, keyword, value),
        }
        Ok(true)
    }

    fn read_object_keyword(
        &mut self,
        node: &mut Node,
        schema: &'d Value<'d>,
        keyword: &'d str,
        value: &'d Value<'d>,
    ) -> WellFormed {
        let (draft, object) = (self.draft, &mut node.object);
        let unnamed = |key| Property {
            subschema: Subschema::ANY,
            required: false,
            declared: false,
            style: style_digest(key),
        };
        match (keyword, value) {
            ("properties", Value::Object(members)) => {
                for (key, schema) in members {
                    let subschema = self.subschema(schema).map_err(|halt| halt.under(key))?;
                    object.keys.insert(key, Property { subschema, declared: true, ..unnamed(key) });
                }
                object.has_properties = true;
                object.describes_members |= !members.is_empty();
            }
            ("required", Value::Array(keys)) => {
                for key in keys {
                    let Some(key) = key.as_str() else {
                        return Ok(false);
                    };
                    let property = object.keys.insert(key, unnamed(key));
                    self.understood &= !std::mem::replace(&mut property.required, true);
                }
            }
            ("additionalProperties", _) => {
                (object.additional, object.has_additional) = (self.subschema(value)?, true);
                object.note_other_keys(object.additional);
            }
            ("propertyNames", _) if draft >= Draft6 => {
                object.names = self.subschema(value)?;
                object.note_other_keys(object.names);
            }
            ("patternProperties", Value::Object(members)) => {
                for (source, schema) in members {
                    let pattern =
                        self.pattern(source).map_err(|unusable| unusable.under(source))?;
                    let subschema = self.subschema(schema).map_err(|halt| halt.under(source))?;
                    object.patterns.push((pattern, subschema));
                    object.note_other_keys(subschema);
                }
                self.understood = false;
            }
            ("minProperties" | "maxProperties", _) => {
                return Ok(read_end(&mut object.size, keyword, value));
            }
            ("dependentRequired" | "dependentSchemas" | "unevaluatedProperties", _)
                if draft < Draft201909 => {}
            ("dependencies" | "dependentRequired" | "dependentSchemas", Value::Object(members)) => {
                for (key, dependent) in members {
                    node.deferred.push(match dependent {
                        Value::Array(keys) => {
                            let keys = keys.iter().filter_map(Value::as_str).map(Into::into);
                            Deferred::DependentKeys(key.as_ref().into(), keys.collect())
                        }
                        _ => {
                            let subschema =
                                self.subschema(dependent).map_err(|halt| halt.under(key))?;
                            Deferred::DependentSchema(key.as_ref().into(), subschema)
                        }
                    });
                }
                self.understood = false;
            }
            ("unevaluatedProperties", _) => {
                let subschema = self.subschema(value)?;
                object.note_other_keys(subschema);
                node.deferred.push(Deferred::UnevaluatedProperties(subschema));
            }
            ("properties" | "required" | "patternProperties", _)
            | ("dependencies" | "dependentRequired" | "dependentSchemas", _) => return Ok(false),
            _ => return self.read_array_keyword(node, schema, keyword, value),
        }
        Ok(true)
    }

    fn read_array_keyword(
        &mut self,
        node: &mut Node,
        schema: &'d Value<'d>,
        keyword: &'d str,
        value: &'d Value<'d>,
    ) -> WellFormed {
        let (draft, array) = (self.draft, &mut node.array);
        let tuple = if draft >= Draft202012 { "prefixItems" } else { "items" };
        match (keyword, value) {
            (_, Value::Array(members)) if keyword == tuple => {
                array.prefix = self.subschemas(members)?;
                self.understood &= !members.is_empty();
            }
            ("prefixItems", _) if keyword == tuple => return Ok(false),
            ("items", _) => (array.items, array.has_items) = (self.subschema(value)?, true),
            ("additionalItems", _) if matches!(schema.get("items"), Some(Value::Array(_))) => {
                (array.items, array.has_items) = (self.subschema(value)?, true);
            }
            ("additionalItems", _) => self.understood = false,
            ("minItems" | "maxItems", _) => return Ok(read_end(&mut array.length, keyword, value)),
            ("uniqueItems", Value::Bool(unique)) => array.unique = *unique,
            ("uniqueItems", _) => return Ok(false),
            ("contains", _) if draft >= Draft6 => {
                let mut count = CountRange { min: 1, ..CountRange::ANY };
                for end in ["minContains", "maxContains"] {
                    if let Some(value) = schema.get(end).filter(|_| draft >= Draft201909) {
                        read_end(&mut count, end, value);
                    }
                }
                node.deferred.push(Deferred::Contains(self.subschema(value)?, count));
            }
            ("minContains" | "maxContains", _) => self.understood = false,
            ("unevaluatedItems", _) if draft >= Draft201909 => {
                node.deferred.push(Deferred::UnevaluatedItems(self.subschema(value)?));
            }
            _ => {}
        }
        Ok(true)
    }

    fn read_type(&mut self, node: &mut Node, value: &Value<'_>) -> bool {
        let names = match value {
            Value::Array(names) => names,
            _ => std::slice::from_ref(value),
        };
        let mut types = Kinds::NONE;
        for name in names {
            let Some(named) = name.as_str().and_then(|name| self.named_type(name)) else {
                return false;
            };
            self.understood &= !types.meets(named);
            types = types | named;
        }
        node.types = types;
        !names.is_empty()
    }

    fn read_choices(
        &mut self,
        node: &mut Node,
        keyword: &'static str,
        members: &[Value<'_>],
    ) -> Result<(), Halt> {
        let is_compound =
            |member: &&Value<'_>| matches!(member, Value::Array(_) | Value::Object(_));
        if members.iter().filter(is_compound).count() > MAX_COMPOUND_CHOICES {
            let cause =
                format!("the enum is over the limit of {MAX_COMPOUND_CHOICES} arrays and objects");
            return Err(Unusable::new(cause).into());
        }
        let choices = Choices::new(keyword, members);
        // Whether an enum may be empty, or repeat itself, depends on the draft.
        let is_distinct = choices.strings.len() + choices.others.len() == members.len()
            && !choices.others.windows(2).any(|pair| pair[0].same(&pair[1]));
        self.understood &= is_distinct && !members.is_empty();
        if node.choices.is_none() {
            node.choices = Some(Box::new(choices));
            return Ok(());
        }
        // `enum` beside `const`: both apply.
        let mut second = Node { choices: Some(Box::new(choices)), ..Node::default() };
        self.summarize(&mut second);
        node.applicators.push(Applicator::All(Subschema::at(self.nodes.len())));
        self.nodes.push(second);
        Ok(())
    }

    fn subschemas(&mut self, schemas: &'d [Value<'d>]) -> Result<Vec<Subschema>, Halt> {
        let subschema = |(at, schema): (usize, _)| {
            self.subschema(schema).map_err(|halt| halt.under(&at.to_string()))
        };
        schemas.iter().enumerate().map(subschema).collect()
    }

    fn sibling(&mut self, schema: &'d Value<'d>, keyword: &str) -> Result<Subschema, Halt> {
        let subschema =
            schema.get(keyword).map_or(Ok(Subschema::ANY), |value| self.subschema(value));
        subschema.map_err(|halt| halt.under(keyword))
    }

    fn is_root(&self, schema: &Value<'_>) -> bool {
        matches!(self.references, References::Local(root) if std::ptr::addr_eq(root, schema))
    }

    /// Works out what follows from the node's own keywords, once all are read.
    fn summarize(&mut self, node: &mut Node) {
        let (object, array) = (&mut node.object, &node.array);
        // A dynamic reference may lead to a schema that declares anything.
        object.is_open |= node.deferred.iter().any(|deferred| matches!(deferred, Deferred::Opaque));
        let tests_keys =
            !object.patterns.is_empty() || !object.names.unchecked.meets(Kinds::STRING);
        for (index, (_, property)) in object.keys.iter().enumerate() {
            object.simple_keys += usize::from(index < 64 && property.declared && !tests_keys);
            match index {
                ..64 => object.required_mask |= u64::from(property.required) << index,
                _ => object.required_beyond_mask += usize::from(property.required),
            }
        }
        let compound = Kinds::ARRAY | Kinds::OBJECT;
        node.needs_judge =
            node.choices.as_ref().map_or(Kinds::NONE, |choices| choices.kinds & compound);
        for deferred in &node.deferred {
            node.needs_judge = node.needs_judge
                | match deferred {
                    Deferred::Contains(..) | Deferred::UnevaluatedItems(_) => Kinds::ARRAY,
                    Deferred::Opaque => Kinds::ALL,
                    _ => Kinds::OBJECT,
                };
        }
        self.understood &= node.needs_judge == Kinds::NONE;

        let tests_objects = !object.keys.is_empty()
            || object.has_properties
            || object.describes_members
            || object.size != CountRange::ANY;
        let tests_arrays = !array.prefix.is_empty()
            || array.has_items
            || array.length != CountRange::ANY
            || array.unique;
        let tested = [
            (Kinds::ALL, node.choices.is_some()),
            (Kinds::STRING, node.string.is_some()),
            (Kinds::NUMBER, node.number.is_some()),
            (Kinds::OBJECT, tests_objects),
            (Kinds::ARRAY, tests_arrays),
            (node.needs_judge, true),
        ];
        let tested = tested.into_iter().filter(|(_, is_tested)| *is_tested);
        node.own_unchecked =
            tested.fold(node.types, |unchecked, (kinds, _)| unchecked.without(kinds));
        node.possible =
            node.types & node.choices.as_ref().map_or(Kinds::ALL, |choices| choices.kinds);
        let plain = if node.applicators.is_empty() && node.deferred.is_empty() {
            node.possible.without(node.needs_judge)
        } else {
            Kinds::NONE
        };
        node.is_plain_object = plain.meets(Kinds::OBJECT);
        node.is_plain_array = plain.meets(Kinds::ARRAY);
        node.is_plain_enum =
            plain.meets(Kinds::STRING) && node.choices.is_some() && node.string.is_none();
    }
}

impl Object {
    /// Notes a keyword that applies `subschema` to keys which `properties` does not name.
    fn note_other_keys(&mut self, subschema: Subschema) {
        self.describes_members = true;
        self.is_open |= subschema != Subschema::NEVER;
    }
}

/// Sets the end of `range` that `keyword` names, if `value` is a count.
fn read_end(range: &mut CountRange, keyword: &str, value: &Value<'_>) -> bool {
    let Value::Number(number) = value else {
        return false;
    };
    if Kinds::of_number(number) == Kinds::FRACTION || number.compare(&Number::Int(0)).is_lt() {
        return false;
    }
    let end = if keyword.starts_with("min") { &mut range.min } else { &mut range.max };
    *end = number.to_f64() as u64;
    true
}
