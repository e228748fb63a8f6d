//! Each provider's table.

use super::NameRules;
use super::dialect::{Counts, Dialect, Objects, Recursion};
use super::patterns::Feature;

pub(super) const OPENAI: Dialect = Dialect {
    title: "OpenAI",
    bad_in_patterns: &[Feature::BeyondPython],
    needs_contents: true,
    takes_root_combinators: false,
    takes_old_drafts: false,
    // The limit is that of Chat Completions. Responses states none.
    most_tools: 128,
    ..Dialect::ANY
};

pub(super) const OPENAI_STRICT: Dialect = Dialect {
    title: "OpenAI's strict mode",
    keywords: Some(&[
        "type",
        "description",
        "properties",
        "required",
        "additionalProperties",
        "items",
        "enum",
        "anyOf",
        "title",
        "$ref",
        "$defs",
        "pattern",
        "format",
        "minimum",
        "maximum",
        "exclusiveMinimum",
        "exclusiveMaximum",
        "multipleOf",
        "minItems",
        "maxItems",
    ]),
    tolerated: &[
        "$schema",
        "definitions",
        "const",
        "default",
        "examples",
        "minLength",
        "maxLength",
    ],
    formats: Some(&[
        "date-time",
        "time",
        "date",
        "duration",
        "email",
        "hostname",
        "ipv4",
        "ipv6",
        "uuid",
    ]),
    bad_in_patterns: &[Feature::BeyondPython, Feature::Lookaround, Feature::Backreference],
    objects: Objects::AllRequired,
    beside_reference: Some(&[]),
    is_strict: true,
    deepest: 10,
    longest_large_enum: 15_000,
    each: Counts { properties: 5000, enum_values: 1000, characters: 120_000, ..Counts::UNLIMITED },
    ..OPENAI
};

pub(super) const ANTHROPIC: Dialect = Dialect {
    title: "Anthropic",
    keys: Some(&NameRules::of_keys("_.-", false)),
    takes_root_combinators: false,
    takes_old_drafts: false,
    ..Dialect::ANY
};

pub(super) const ANTHROPIC_STRICT: Dialect = Dialect {
    title: "Anthropic's strict mode",
    keywords: Some(&[
        "type",
        "description",
        "properties",
        "required",
        "additionalProperties",
        "items",
        "enum",
        "anyOf",
        "title",
        "default",
        "pattern",
        "format",
        "minItems",
    ]),
    tolerated: &["$schema", "$ref", "$defs", "definitions", "const"],
    formats: Some(&[
        "date-time",
        "time",
        "date",
        "duration",
        "email",
        "hostname",
        "ipv4",
        "ipv6",
        "uuid",
        "uri",
    ]),
    bad_in_patterns: &[
        Feature::BeyondPython,
        Feature::Lookaround,
        Feature::Backreference,
        Feature::WordBoundary,
        Feature::LargeCount,
    ],
    objects: Objects::Closed,
    needs_contents: true,
    beside_reference: Some(&["description"]),
    recursion: Recursion::None,
    is_strict: true,
    largest_min_items: 1,
    together: Counts { tools: 20, optional_keys: 24, unions: 16, ..Counts::UNLIMITED },
    ..ANTHROPIC
};

pub(super) const GEMINI: Dialect = Dialect {
    title: "Gemini",
    beside_reference: Some(&["description", "default"]),
    recursion: Recursion::Optional,
    // Requests fail at a sum of about 960.
    each: Counts { max_items: 900, ..Counts::UNLIMITED },
    most_tools: 512,
    ..Dialect::ANY
};

pub(super) const GEMINI_OPENAPI: Dialect = Dialect {
    title: "Gemini's `parameters`",
    keywords: Some(&[
        "type",
        "description",
        "properties",
        "required",
        "items",
        "enum",
        "anyOf",
        "title",
        "default",
        "nullable",
        "pattern",
        "format",
        "minimum",
        "maximum",
        "minItems",
        "maxItems",
        "minLength",
        "maxLength",
        "minProperties",
        "maxProperties",
        "example",
        "propertyOrdering",
    ]),
    formats: Some(&["date-time", "int32", "int64", "float", "double"]),
    keys: Some(&NameRules::of_keys("_", true)),
    objects: Objects::Listed,
    needs_contents: true,
    takes_root_combinators: false,
    takes_old_drafts: false,
    recursion: Recursion::None,
    is_openapi: true,
    ..GEMINI
};

/// The rules are those of Claude models, which are the narrowest among Bedrock's.
pub(super) const BEDROCK: Dialect = Dialect { title: "Bedrock", ..ANTHROPIC };

pub(super) const BEDROCK_STRICT: Dialect = Dialect {
    title: "Bedrock's strict mode",
    tolerated: &["$schema", "$ref", "$defs", "definitions", "const", "minLength", "maxLength"],
    together: Counts { tools: 20, ..Counts::UNLIMITED },
    ..ANTHROPIC_STRICT
};

/// The rules of every provider's ordinary mode at once.
pub(super) const PORTABLE: Dialect = Dialect {
    title: "some provider",
    keys: ANTHROPIC.keys,
    beside_reference: GEMINI.beside_reference,
    recursion: GEMINI.recursion,
    each: GEMINI.each,
    ..OPENAI
};
