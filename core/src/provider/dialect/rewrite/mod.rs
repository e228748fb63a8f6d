//! Writes a schema anew in a dialect that small edits cannot reach, such as a strict mode, and
//! records the way back.
//!
//! Each place in the arguments is read as a list of variants, and each variant is written with the
//! keywords that the dialect has. The rest goes into descriptions. A place that the dialect cannot
//! describe at all is listed as JSON in a string.

mod keys;
mod keywords;
mod objects;
mod variants;

use foldhash::{HashMap, HashSet};

use self::keys::KeyNames;
use self::variants::{Place, Resolver, Variant};
use super::convert::Losses;
use super::notes::describe;
use super::references::{References, reference_of};
use super::way_back::{Form, Forms, WayBack};
use super::{Counts, Dialect, Recursion};
use crate::json::{Member, Value};
use crate::schema::Kinds;

/// Past either limit, objects and arrays are no longer described. Inlined references could otherwise
/// make a schema of any size.
const DEEPEST: usize = 32;
const MOST_PROPERTIES: usize = 4000;

const SCALARS: [(&str, Kinds); 4] = [
    ("string", Kinds::STRING),
    ("number", Kinds::NUMBER),
    ("integer", Kinds::INTEGER),
    ("boolean", Kinds::BOOL),
];

/// The schema in `dialect`, and the way back if calls have to be converted.
pub(super) fn rewrite<'a>(
    root: &Value<'a>,
    dialect: &Dialect,
    has_references: bool,
    losses: &mut Losses,
) -> (Value<'a>, Option<WayBack>) {
    let mut writer = Writer {
        dialect,
        resolver: Resolver::of(if has_references {
            References::of(root)
        } else {
            References::default()
        }),
        names: KeyNames::of(root),
        losses,
        forms: Vec::new(),
        changes_calls: false,
        definitions: Vec::new(),
        referenced: HashMap::default(),
        being_inlined: HashSet::default(),
        counts: Counts::default(),
        deepest: 0,
    };
    let (mut schema, form) = writer.root(root);
    if !writer.definitions.is_empty() {
        schema.set("$defs", Value::Object(writer.definitions));
    }
    let way_back = || WayBack { forms: writer.forms, root: [form].into_iter().collect() };
    (schema, writer.changes_calls.then(way_back))
}

struct Writer<'w, 'v, 'a> {
    dialect: &'w Dialect,
    resolver: Resolver<'v, 'a>,
    names: KeyNames<'v, 'a>,
    losses: &'w mut Losses,
    forms: Vec<Form>,
    /// Whether some call's listed form differs from its own.
    changes_calls: bool,
    definitions: Vec<Member<'a>>,
    /// The objects and arrays that a `$ref` has led to, and that have become definitions.
    referenced: HashMap<Identity, Referenced>,
    /// The objects and arrays around the current place that may recur, and are written in place.
    being_inlined: HashSet<Identity>,
    counts: Counts,
    /// The deepest level that has been written within the current definition.
    deepest: usize,
}

/// Whether a container is an object, and the addresses of its subschemas.
type Identity = (bool, Vec<usize>);

#[derive(Clone, Copy)]
struct Referenced {
    definition: usize,
    form: u32,
    /// The levels that it takes, itself included.
    height: usize,
}

/// How a key says that it has no value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Absence {
    /// It is left out, or it must have a value.
    NotByNull,
    /// By `null`. A real `null` means the same to the tool.
    ByNull,
    /// By `null`, so a real `null` needs another spelling.
    ByNullAlone,
}

/// One place, as it is listed.
#[derive(Default)]
struct Written<'a> {
    schema: Value<'a>,
    forms: Forms,
    /// The key of the object that stands for a real `null`, if it needs one.
    explicit_null: Option<Box<str>>,
}

impl<'v, 'a> Writer<'_, 'v, 'a> {
    fn root(&mut self, root: &'v Value<'a>) -> (Value<'a>, u32) {
        let any = || self.resolver.variants(&Place::default()).unwrap_or_default();
        let variants = self.resolver.variants(&Place::of(root)).unwrap_or_else(any);
        let (mut schema, form) = self.object(&of_kind(&variants, Kinds::OBJECT), Some(root), 1);
        self.annotate(&mut schema, root);
        (schema, self.add_form(Form::Object(form)))
    }

    /// `depth` is the number of objects and arrays around the place. `None` if no value fits there.
    fn place(
        &mut self,
        place: &Place<'v, 'a>,
        depth: usize,
        absence: Absence,
    ) -> Option<Written<'a>> {
        if let Some(schema) = self.verbatim(place) {
            return Some(Written { schema, ..Written::default() });
        }
        let variants = self.resolver.variants(place);
        if variants.as_ref().is_some_and(Vec::is_empty) {
            return None;
        }
        let takes_null = variants.iter().flatten().any(|variant| variant.kinds.meets(Kinds::NULL));
        let branches = variants.and_then(|variants| self.branches(&variants, place.site(), depth));
        let Some((mut branches, forms)) = branches else {
            return Some(self.undescribed(place, absence));
        };
        let explicit_null =
            (takes_null && absence == Absence::ByNullAlone).then(|| self.names.fresh("set_to"));
        if let Some(marker) = &explicit_null {
            branches.push(self.explicit_null(marker));
        }
        let mut schema = self.union(branches, takes_null || absence != Absence::NotByNull);
        if let Some(marker) = &explicit_null {
            describe(
                &mut schema,
                &format!(
                    r#"null leaves this out. To send a real null, write {{"{marker}": null}}."#
                ),
            );
        }
        place.site().inspect(|site| self.annotate(&mut schema, site));
        Some(Written { schema, forms, explicit_null })
    }

    /// The place's one subschema as it stands, if an open dialect has nothing to change in it.
    fn verbatim(&self, place: &Place<'v, 'a>) -> Option<Value<'a>> {
        let site =
            place.site().filter(|_| self.dialect.is_open() && place.conditional.is_empty())?;
        (place.alternatives.len() == 1 && place.alternatives[0].len() == 1).then_some(())?;
        let is_plain = |schema: &Value<'_>| {
            let keys = schema.get("properties").map(Value::members).unwrap_or_default();
            reference_of(schema).is_none()
                && keys.iter().all(|(key, _)| self.dialect.takes_key(key))
        };
        site.descendants().all(is_plain).then(|| self.copy(site))?
    }

    /// A schema for each kind of value but `null`. `None` if some value cannot be described.
    fn branches(
        &mut self,
        variants: &[Variant<'v, 'a>],
        site: Option<&'v Value<'a>>,
        depth: usize,
    ) -> Option<(Vec<Value<'a>>, Forms)> {
        let containers = Kinds::OBJECT | Kinds::ARRAY;
        let is_opaque = |variant: &Variant<'_, '_>| {
            variant.kinds == Kinds::ALL
                || variant.choices.is_some() && variant.kinds.meets(containers)
        };
        (!variants.iter().any(is_opaque)).then_some(())?;
        let (mut branches, mut forms) = (Vec::new(), Forms::new());
        for variant in variants {
            let mut left = variant.kinds;
            for (name, kinds) in SCALARS {
                if left.contains(kinds) {
                    left = left.without(kinds);
                    let branch = self.scalar(variant, site, name, kinds);
                    branches.extend((!branches.contains(&branch)).then_some(branch));
                }
            }
        }
        let (arrays, objects) = (of_kind(variants, Kinds::ARRAY), of_kind(variants, Kinds::OBJECT));
        // The way back must be able to tell which branch a value has. Where it cannot, one schema
        // stands for them all.
        let each = if self.are_apart(&objects) { 1 } else { objects.len() };
        let groups = objects.chunks(each).map(|group| (true, group));
        for (is_object, group) in groups.chain((!arrays.is_empty()).then_some((false, &arrays[..])))
        {
            let (branch, form) = self.container(group, is_object, site, depth + 1)?;
            branches.push(branch);
            forms.push(form);
        }
        Some((branches, forms))
    }

    /// The schema of an object or an array at level `depth`, or a reference to it.
    fn container(
        &mut self,
        variants: &[&Variant<'v, 'a>],
        is_object: bool,
        site: Option<&'v Value<'a>>,
        depth: usize,
    ) -> Option<(Value<'a>, u32)> {
        // The last level is kept for the object that stands for a real `null`.
        let deepest = DEEPEST.min(self.dialect.deepest - 1);
        let has_room = depth <= deepest && self.counts.properties < MOST_PROPERTIES;
        (has_room && (!is_object || self.can_list_keys(variants))).then_some(())?;
        let write = |this: &mut Self, form: u32| {
            this.deepest = this.deepest.max(depth);
            let (schema, written) = if is_object {
                let (schema, form) = this.object(variants, site, depth);
                (schema, Form::Object(form))
            } else {
                this.array(variants, site, depth)
            };
            this.forms[form as usize] = written;
            schema
        };
        let reference = variants.iter().find_map(|variant| variant.reference);
        // A conditional subschema may hold a `$ref` too, and so lead back here.
        if reference.is_none() && variants.iter().all(|variant| variant.conditional.is_empty()) {
            let form = self.add_form(Form::Text);
            return Some((write(self, form), form));
        }
        let subschemas =
            variants.iter().flat_map(|variant| variant.parts.iter().chain(&variant.conditional));
        let key: Identity =
            (is_object, subschemas.map(|&schema| std::ptr::from_ref(schema).addr()).collect());
        let Some(reference) = reference.filter(|_| self.dialect.recursion != Recursion::None)
        else {
            // To meet it again inside itself is recursion, which cannot be written in place.
            self.being_inlined.insert(key.clone()).then_some(())?;
            let form = self.add_form(Form::Text);
            let schema = write(self, form);
            self.being_inlined.remove(&key);
            return Some((schema, form));
        };
        let known = match self.referenced.get(&key) {
            Some(&known) => known,
            None => {
                let form = self.add_form(Form::Text);
                let mut known = Referenced { definition: self.definitions.len(), form, height: 1 };
                self.referenced.insert(key.clone(), known);
                self.definitions.push((self.names.of_definition(reference).into(), Value::Null));
                let outer = std::mem::take(&mut self.deepest);
                self.definitions[known.definition].1 = write(self, form);
                known.height = std::mem::replace(&mut self.deepest, outer) + 1 - depth;
                self.referenced.insert(key, known);
                known
            }
        };
        let bottom = depth + known.height - 1;
        (bottom <= deepest).then_some(())?;
        self.deepest = self.deepest.max(bottom);
        let pointer = format!("#/$defs/{}", self.definitions[known.definition].0);
        Some((Value::object([("$ref", pointer.into())]), known.form))
    }

    fn array(
        &mut self,
        variants: &[&Variant<'v, 'a>],
        site: Option<&'v Value<'a>>,
        depth: usize,
    ) -> (Value<'a>, Form) {
        let place = self.resolver.items(variants);
        let items = self.place(&place, depth, Absence::NotByNull);
        let items = items.unwrap_or_else(|| self.undescribed(&place, Absence::NotByNull));
        let mut schema = Value::object([("type", "array".into()), ("items", items.schema)]);
        self.add_keywords(&mut schema, variants, site, Kinds::ARRAY);
        (schema, Form::Array(items.forms))
    }

    /// A place that the dialect has no schema for. An open dialect lets it be anything, and any
    /// other lists it as JSON in a string.
    fn undescribed(&mut self, place: &Place<'v, 'a>, absence: Absence) -> Written<'a> {
        let mut written = Written { schema: Value::object([]), ..Written::default() };
        let start = if self.dialect.is_open() {
            "JSON Schema: "
        } else {
            let string = Value::object([("type", "string".into())]);
            written.schema = self.union(vec![string], absence != Absence::NotByNull);
            written.forms.push(self.add_form(Form::Text));
            (self.changes_calls, self.losses.has_json_strings) = (true, true);
            "JSON in a string, of this JSON Schema: "
        };
        let note = self.quote_place(start, place);
        describe(&mut written.schema, &note);
        place.site().inspect(|site| self.add_description(&mut written.schema, site));
        written
    }

    /// One schema for all of `branches`, and for `null` if it is wanted.
    fn union(&self, mut branches: Vec<Value<'a>>, with_null: bool) -> Value<'a> {
        let null = || Value::object([("type", "null".into())]);
        let is_scalar = |branch: &Value<'_>| {
            ["enum", "items", "properties", "$ref"]
                .iter()
                .all(|keyword| branch.get(keyword).is_none())
        };
        match &mut branches[..] {
            [] => return null(),
            _ if !with_null || self.dialect.is_openapi => {}
            [only] if is_scalar(only) => {
                let name = only.get_mut("type").map(std::mem::take).unwrap_or_default();
                only.set("type", Value::Array(vec![name, "null".into()]));
            }
            _ => branches.push(null()),
        }
        let mut schema = match &mut branches[..] {
            [only] => std::mem::take(only),
            _ => Value::object([("anyOf", Value::Array(branches))]),
        };
        if with_null && self.dialect.is_openapi {
            schema.set("nullable", true.into());
        }
        schema
    }

    fn add_form(&mut self, form: Form) -> u32 {
        self.forms.push(form);
        self.forms.len() as u32 - 1
    }

    /// A copy of part of the schema, unless the budget has run out.
    fn copy(&self, value: &Value<'a>) -> Option<Value<'a>> {
        let is_affordable =
            self.resolver.can_afford(0) && self.resolver.can_afford(value.weight() / 64);
        is_affordable.then(|| value.clone())
    }
}

fn of_kind<'s, 'v, 'a>(variants: &'s [Variant<'v, 'a>], kinds: Kinds) -> Vec<&'s Variant<'v, 'a>> {
    variants.iter().filter(|variant| variant.kinds.meets(kinds)).collect()
}
