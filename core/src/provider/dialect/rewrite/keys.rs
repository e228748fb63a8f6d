//! Chooses the keys that a converted schema has and its source does not.

use foldhash::{HashMap, HashSet};

use super::super::NameRules;
use crate::json::Value;

/// The marks that a key can do without, and still be understood.
const SEPARATORS: &str = "_-./: []$@";

pub(super) struct KeyNames<'v, 'a> {
    root: &'v Value<'a>,
    /// Every word of the document that may be a key. Most schemas never need it.
    words: Option<HashSet<&'v str>>,
    /// The own key that each new key stands for.
    renamed: HashMap<String, String>,
    /// How many definitions have been named after each word.
    definitions: HashMap<String, usize>,
}

impl<'v, 'a> KeyNames<'v, 'a> {
    pub(super) fn of(root: &'v Value<'a>) -> Self {
        Self { root, words: None, renamed: HashMap::default(), definitions: HashMap::default() }
    }

    fn is_in_document(&mut self, name: &str) -> bool {
        let words = self.words.get_or_insert_with(|| {
            let words = self.root.descendants().flat_map(|value| {
                let keys = value.members().iter().map(|(key, _)| key.as_ref());
                keys.chain(value.items().iter().filter_map(Value::as_str))
            });
            words.collect()
        });
        words.contains(name)
    }

    /// `wanted`, with a number after it if the tool has such a key.
    pub(super) fn fresh(&mut self, wanted: &str) -> Box<str> {
        let mut names = (1..)
            .map(|count| if count == 1 { wanted.to_owned() } else { format!("{wanted}_{count}") });
        names.find(|name| !self.is_in_document(name)).unwrap_or_default().into()
    }

    /// A key that `rules` accept for one that they do not: `where_genus` for `where[genus]`. It has a
    /// digest too if that could be another key, as any could be where the object `takes_any_key`,
    /// or if it has lost part of its meaning, as `price>=` would.
    pub(super) fn legal(&mut self, own: &str, rules: &NameRules, takes_any_key: bool) -> String {
        let plain = rules.words_of(own);
        let is_free = !takes_any_key
            && !plain.is_empty()
            && own.chars().all(|c| c.is_ascii_alphanumeric() || SEPARATORS.contains(c))
            && !["set_to", "other_keys"].iter().any(|reserved| plain.starts_with(reserved))
            && rules.accepts(&plain)
            && !self.is_in_document(&plain)
            && self.renamed.entry(plain.clone()).or_insert_with(|| own.into()) == own;
        if is_free { plain } else { rules.with_digest(own) }
    }

    /// A name under `$defs` for what `reference` leads to.
    pub(super) fn of_definition(&mut self, reference: &str) -> String {
        let last = reference.rsplit('/').next().unwrap_or_default();
        let mut word: String = last.chars().filter(char::is_ascii_alphanumeric).take(48).collect();
        if word.is_empty() {
            word.push_str("root");
        }
        let count =
            self.definitions.entry(word.clone()).and_modify(|count| *count += 1).or_insert(1);
        if *count == 1 { word } else { format!("{word}_{count}") }
    }
}
