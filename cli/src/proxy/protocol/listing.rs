//! Gathers the pages of one `tools/list`.

use std::collections::HashSet;
use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};
use std::sync::Arc;

use toolvet::escaped;

use super::json::{self, Object};

const MOST_PAGES: usize = 10_000;
const MOST_BYTES: usize = 64 << 20;

/// Why there is no list.
pub(crate) struct ListError {
    /// A clause for the person who runs the command.
    pub(crate) cause: String,
    /// The JSON-RPC error, if the server sent one.
    pub(crate) from_server: Option<String>,
}

impl ListError {
    pub(crate) fn new(cause: impl Into<String>) -> Self {
        Self { cause: cause.into(), from_server: None }
    }
}

pub(crate) struct Page {
    /// The cursor that asks for this page, in canonical form. The first page has none.
    pub(super) cursor: Option<String>,
    /// The result, with its list of tools emptied.
    pub(super) frame: String,
    /// The text of each definition that no earlier page has.
    pub(crate) entries: Vec<Arc<str>>,
    pub(super) digest: u64,
}

#[derive(Default)]
pub(crate) struct Listing {
    meta: Option<String>,
    /// The cursor of the page to ask for next, as the server wrote it.
    cursor: Option<String>,
    cursors: HashSet<String>,
    entries: HashSet<Arc<str>>,
    bytes: usize,
    pub(crate) pages: Vec<Page>,
    /// Whether the list was ended because the server gave a cursor twice.
    pub(crate) has_looped: bool,
}

impl Listing {
    /// `meta` is the `_meta` of the request that needs the list. From MCP 2026-07-28 on, it tells
    /// the server which revision and which client the list is for.
    pub(crate) fn new(meta: Option<&str>) -> Self {
        let mut meta = meta.and_then(Object::parse).unwrap_or_default();
        // These ask for notifications, which the client would get about a request it never sent.
        meta.remove("progressToken");
        meta.remove("io.modelcontextprotocol/logLevel");
        Self { meta: (!meta.is_empty()).then(|| meta.to_json()), ..Self::default() }
    }

    /// The parameters that ask for the next page.
    pub(crate) fn params(&self) -> String {
        let mut params = Object::default();
        for (key, value) in [("_meta", &self.meta), ("cursor", &self.cursor)] {
            value.iter().for_each(|value| params.set(key, value));
        }
        params.to_json()
    }

    /// Takes the server's response, and says whether more pages follow.
    pub(crate) fn add(&mut self, response: &Object<'_>) -> Result<bool, ListError> {
        if let Some(error) = response.given("error") {
            let message = response.object("error").string("message");
            let cause = format!("the server answered: {}", escaped(&message.unwrap_or_default()));
            return Err(ListError { cause, from_server: Some(error.into()) });
        }
        let mut result = response.object("result");
        let tools = result.get("tools").unwrap_or_default();
        let entries = json::items(tools)
            .ok_or_else(|| ListError::new(r#"the server's answer has no array under "tools""#))?;
        self.bytes += response.get("result").map_or(0, str::len);
        if self.pages.len() == MOST_PAGES || self.bytes > MOST_BYTES {
            let limits = format!("{MOST_PAGES} pages or {} MiB", MOST_BYTES >> 20);
            return Err(ListError::new(format!("it is over the limit of {limits}")));
        }
        let mut next = result.given("nextCursor");
        if next.is_some_and(|cursor| !self.cursors.insert(json::canonical(cursor))) {
            (next, self.has_looped) = (None, true);
            result.remove("nextCursor");
        }
        result.set("tools", "[]");
        let entries = entries.into_iter().map(Arc::<str>::from);
        self.pages.push(Page {
            cursor: self.cursor.as_deref().map(json::canonical),
            frame: result.to_json(),
            entries: entries.filter(|entry| self.entries.insert(entry.clone())).collect(),
            digest: digest(tools),
        });
        self.cursor = next.map(String::from);
        Ok(next.is_some())
    }
}

/// Stands for the text of a page's tools, to recognise the page by.
pub(super) fn digest(tools: &str) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(tools)
}
