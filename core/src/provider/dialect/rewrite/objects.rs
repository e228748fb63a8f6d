//! Writes objects: their keys, how each says that it is absent, and where undeclared keys go.

use std::borrow::Cow;

use foldhash::{HashMap, HashSet};

use super::super::Objects;
use super::super::notes::{describe, with_json};
use super::super::way_back::{Form, KeyForm, ObjectForm};
use super::keywords::has_conditions;
use super::variants::{Key, OTHER_KEYS, Place, Variant};
use super::{Absence, Writer, Written};
use crate::json::{Member, Value};
use crate::schema::{Kinds, StringMap};

/// A key with more values than this is not taken for the tag of a union.
const MOST_TAGS: usize = 16;

/// An object's schema and its form, while its keys are added.
struct Listing<'a> {
    properties: Vec<Member<'a>>,
    required: Vec<Value<'a>>,
    form: ObjectForm,
}

impl<'a> Listing<'a> {
    fn add(&mut self, key: Cow<'a, str>, written: Written<'a>, form: KeyForm) {
        if form.is_required {
            self.required.push(Value::String(key.clone()));
        }
        let Written { schema, forms, explicit_null } = written;
        self.form.keys.insert(&key, KeyForm { forms, explicit_null, ..form });
        self.properties.push((key, schema));
    }
}

impl<'v, 'a> Writer<'_, 'v, 'a> {
    /// One schema for all of `variants`, at level `depth`.
    pub(super) fn object(
        &mut self,
        variants: &[&Variant<'v, 'a>],
        site: Option<&'v Value<'a>>,
        depth: usize,
    ) -> (Value<'a>, ObjectForm) {
        let keys = self.resolver.merged_keys(variants);
        let takes_others =
            variants.iter().any(|variant| self.takes_other_keys(variant, depth == 1));
        let has_conditions =
            variants.len() > 1 || variants.iter().any(|variant| has_conditions(variant));
        self.counts.properties += keys.len();
        let mut listing = Listing {
            properties: Vec::with_capacity(keys.len()),
            required: Vec::with_capacity(keys.len()),
            form: ObjectForm {
                keys: StringMap::with_capacity(keys.len() + 1, 16 * keys.len()),
                ..ObjectForm::default()
            },
        };
        for key in &keys {
            self.key(key, &mut listing, depth, has_conditions, takes_others);
        }
        match self.dialect.is_open() {
            true if takes_others => self.widen_keys(variants, &mut listing),
            false if takes_others => self.rest(variants, &mut listing),
            _ => {}
        }
        let Listing { properties, required, mut form } = listing;
        let mut members = Vec::with_capacity(5);
        members.extend([
            ("type".into(), "object".into()),
            ("properties".into(), Value::Object(properties)),
        ]);
        let mut schema = Value::Object(members);
        if !required.is_empty() || self.dialect.objects >= Objects::Closed {
            schema.set("required", Value::Array(required));
        }
        match self.dialect.objects {
            Objects::Open => self.other_keys(variants, &mut schema, &mut form, depth, takes_others),
            Objects::Listed => {}
            Objects::Closed | Objects::AllRequired => {
                schema.set("additionalProperties", false.into())
            }
        }
        if !variants.is_empty() {
            self.add_keywords(&mut schema, variants, site, Kinds::OBJECT);
        }
        (schema, form)
    }

    fn key(
        &mut self,
        key: &Key<'v, 'a>,
        listing: &mut Listing<'a>,
        depth: usize,
        has_conditions: bool,
        takes_others: bool,
    ) {
        let defaults_to_null =
            key.place.site().and_then(|site| site.get("default")) == Some(&Value::Null);
        let absence = match self.absence() {
            _ if key.is_required => Absence::NotByNull,
            // Under a condition, such as one of two keys being needed, being sent at all counts.
            Absence::ByNull if has_conditions || !defaults_to_null => Absence::ByNullAlone,
            absence => absence,
        };
        let mut written = match self.place(&key.place, depth, absence) {
            Some(written) => written,
            None if key.is_required => self.undescribed(&key.place, absence),
            None => return,
        };
        self.resolver.can_afford(key.name.len() / 64);
        let rules = self.dialect.keys.filter(|_| !self.dialect.takes_key(key.name));
        let listed = rules
            .map(|rules| self.names.legal(key.name, rules, takes_others && self.dialect.is_open()));
        // A digest tells the model nothing, and may be all that is left of a key such as `城市`.
        if listed
            .as_ref()
            .zip(rules)
            .is_some_and(|(listed, rules)| *listed != rules.words_of(key.name))
        {
            if written.schema == true.into() {
                written.schema = Value::object([]);
            }
            describe(
                &mut written.schema,
                &with_json("Stands for the key ", &key.name.as_ref().into()),
            );
        }
        let null_is_absent = absence != Absence::NotByNull;
        self.changes_calls |= null_is_absent || listed.is_some();
        let form = KeyForm {
            own: listed.as_ref().map(|_| key.name.as_ref().into()),
            is_required: key.is_required || null_is_absent,
            null_is_absent,
            tags: self
                .tags(key)
                .map(|tags| tags.iter().map(|tag| tag.clone().into_owned()).collect()),
            ..KeyForm::default()
        };
        listing.add(listed.map_or_else(|| key.name.clone(), Cow::Owned), written, form);
    }

    /// How an optional key says that it is absent, in this dialect.
    fn absence(&self) -> Absence {
        if self.dialect.objects == Objects::AllRequired {
            Absence::ByNull
        } else {
            Absence::NotByNull
        }
    }

    /// Lets a key hold any value if some variant takes it as an undeclared key. Its schema stays,
    /// as the first branch of a union, to tell the model what the other variants ask for.
    fn widen_keys(&self, variants: &[&Variant<'v, 'a>], listing: &mut Listing<'a>) {
        let (mut open_variants, mut declared_by) = (0, HashMap::<&str, usize>::default());
        for variant in variants.iter().filter(|variant| self.takes_other_keys(variant, false)) {
            let keys = variant.all("properties").flat_map(Value::members);
            for key in keys.map(|(key, _)| key.as_ref()).collect::<HashSet<_>>() {
                *declared_by.entry(key).or_default() += 1;
            }
            open_variants += 1;
        }
        for (key, schema) in &mut listing.properties {
            let is_renamed = listing.form.keys.get(key).is_some_and(|form| form.own.is_some());
            let asserts = *schema == false.into()
                || schema.members().iter().any(|(keyword, _)| keyword != "description");
            if asserts && !is_renamed && declared_by.get(&**key) != Some(&open_variants) {
                let description = schema.remove("description").map(|text| ("description", text));
                let branches = Value::Array(vec![std::mem::take(schema), Value::object([])]);
                *schema = Value::object([("anyOf", branches)].into_iter().chain(description));
            }
        }
    }

    /// Adds the key under which all undeclared keys travel, as a JSON object in a string.
    fn rest(&mut self, variants: &[&Variant<'v, 'a>], listing: &mut Listing<'a>) {
        let null_is_absent = self.absence() == Absence::ByNull;
        let mut schema =
            self.union(vec![Value::object([("type", "string".into())])], null_is_absent);
        describe(
            &mut schema,
            "Any keys other than those listed here, as a JSON object in a string.",
        );
        self.note_other_keys(variants, &mut schema);
        let forms = [self.add_form(Form::Text)].into_iter().collect();
        let key = self.names.fresh("other_keys");
        let form = KeyForm { is_required: null_is_absent, null_is_absent, ..KeyForm::default() };
        listing.add(key.to_string().into(), Written { schema, forms, explicit_null: None }, form);
        listing.form.rest = Some(key);
        (self.changes_calls, self.losses.has_json_strings) = (true, true);
    }

    /// Writes `additionalProperties` in an open dialect.
    fn other_keys(
        &mut self,
        variants: &[&Variant<'v, 'a>],
        schema: &mut Value<'a>,
        form: &mut ObjectForm,
        depth: usize,
        takes_others: bool,
    ) {
        if !takes_others {
            if variants.iter().all(|variant| variant.is_closed()) {
                schema.set("additionalProperties", false.into());
            }
            return;
        }
        let rules: Vec<_> = variants
            .iter()
            .flat_map(|variant| OTHER_KEYS.map(|keyword| variant.all(keyword).collect::<Vec<_>>()))
            .collect();
        let others = match (variants, &rules[..]) {
            ([_], [additional, rest @ ..])
                if additional.len() == 1 && rest.iter().all(Vec::is_empty) =>
            {
                self.place(&Place::of(additional[0]), depth, Absence::NotByNull)
            }
            _ => None,
        };
        let others = others.unwrap_or_else(|| {
            self.note_other_keys(variants, schema);
            Written { schema: true.into(), ..Written::default() }
        });
        schema.set("additionalProperties", others.schema);
        form.others = others.forms;
    }

    fn note_other_keys(&mut self, variants: &[&Variant<'v, 'a>], schema: &mut Value<'a>) {
        // The note on several variants has these already.
        let [variant] = variants else {
            return;
        };
        let rules = OTHER_KEYS
            .iter()
            .flat_map(|&keyword| variant.all(keyword).map(move |rule| (keyword, rule)));
        let rules = rules.filter(|(_, rule)| !rule.members().is_empty());
        let rules =
            rules.filter_map(|(keyword, rule)| Some((keyword.into(), self.copy(rule)?))).collect();
        self.note(schema, rules);
    }

    /// The object that stands for a real `null`, where `null` itself means that a key is absent.
    pub(super) fn explicit_null(&mut self, marker: &str) -> Value<'a> {
        self.counts.properties += 1;
        Value::object([
            ("type", "object".into()),
            (
                "properties",
                Value::Object(vec![(
                    marker.to_owned().into(),
                    Value::object([("type", "null".into())]),
                )]),
            ),
            ("required", Value::Array(vec![marker.to_owned().into()])),
            ("additionalProperties", false.into()),
        ])
    }

    /// Whether the dialect can list these objects by their keys. A map has none to list.
    pub(super) fn can_list_keys(&self, variants: &[&Variant<'v, 'a>]) -> bool {
        let may_be_empty = self.dialect.objects >= Objects::Closed;
        self.dialect.is_open()
            || variants
                .iter()
                .all(|variant| self.declares_keys(variant) || may_be_empty && variant.is_closed())
    }

    fn declares_keys(&self, variant: &Variant<'v, 'a>) -> bool {
        let declares = |part: &&Value<'_>| {
            part.get("properties").is_some_and(|keys| !keys.members().is_empty())
        };
        variant.parts.iter().any(declares)
            || self.resolver.conditional_parts(variant).iter().any(declares)
    }

    /// Whether a call may have keys that the variant does not declare. At the root, an empty
    /// `properties` says that the tool takes no arguments.
    fn takes_other_keys(&self, variant: &Variant<'v, 'a>, is_root: bool) -> bool {
        let is_described =
            self.declares_keys(variant) || is_root && variant.all("properties").next().is_some();
        let opens = |part: &&Value<'_>| {
            part.members().iter().any(|(keyword, rule)| {
                OTHER_KEYS.contains(&keyword.as_ref()) && *rule != false.into()
            })
        };
        !variant.is_closed()
            && (!is_described
                || variant.parts.iter().any(opens)
                || self.resolver.conditional_parts(variant).iter().any(opens))
    }

    /// The few plain values that a required key must have one of, if that is what its schema says.
    fn tags(&self, key: &Key<'v, 'a>) -> Option<&'v [Value<'a>]> {
        let site =
            key.place.site().filter(|_| key.is_required && key.place.alternatives.len() == 1)?;
        ["const", "enum", "$ref", "allOf"].iter().find_map(|keyword| site.get(keyword))?;
        let [variant] = &self.resolver.variants(&key.place)?[..] else {
            return None;
        };
        let is_scalar = !variant.kinds.meets(Kinds::OBJECT | Kinds::ARRAY);
        variant.choices.filter(|choices| is_scalar && choices.len() <= MOST_TAGS)
    }

    /// Whether no listed value can fit two of these objects: each pair differs in a tag, or one has a
    /// key that must be sent and that the other lacks.
    pub(super) fn are_apart(&self, variants: &[&Variant<'v, 'a>]) -> bool {
        if variants.len() < 2 {
            return true;
        }
        let outline = |variant: &&Variant<'v, 'a>| {
            let keys = self.resolver.keys(variant);
            let must_be_sent =
                |key: &Key<'_, '_>| key.is_required || self.absence() == Absence::ByNull;
            let keys =
                keys.iter().map(|key| (key.name.as_ref(), (must_be_sent(key), self.tags(key))));
            (
                keys.collect::<HashMap<_, _>>(),
                self.dialect.is_open() && self.takes_other_keys(variant, false),
            )
        };
        let outlines: Vec<_> = variants.iter().map(outline).collect();
        let differs = |left: usize, right: usize| {
            let ((keys, is_open), (other_keys, is_other_open)) =
                (&outlines[left], &outlines[right]);
            self.resolver.can_afford(keys.len() / 4)
                && keys.iter().any(|(key, (must_be_sent, tags))| {
                    match (tags, other_keys.get(key)) {
                        (_, None) => *must_be_sent && !is_open && !is_other_open,
                        (Some(tags), Some((_, Some(others)))) => {
                            !tags.iter().any(|tag| others.iter().any(|other| tag.same(other)))
                        }
                        _ => false,
                    }
                })
        };
        (0..outlines.len())
            .all(|left| (0..left).all(|right| differs(left, right) || differs(right, left)))
    }
}
