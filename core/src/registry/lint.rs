//! What works here, but invites trouble elsewhere.

use foldhash::HashMap;

use super::Registry;
use crate::catalog::{Diagnostic, Tool};
use crate::names::appearances;
use crate::provider::{Breach, Format, Lister, Losses, Provider};
use crate::schema::find_mistakes;
use crate::sort::Arrange;
use crate::stack::with_load_stack;
use crate::text::{quoted, unstyled};

impl Registry {
    /// [`diagnostics`](Self::diagnostics), and then what works but invites trouble: names that are
    /// easily taken for another, misspelt keywords, schemas that nothing satisfies, invisible text,
    /// and what OpenAI, Anthropic, Gemini or Bedrock would reject in a definition as it is written.
    pub fn lint(&self) -> Vec<Diagnostic> {
        with_load_stack(|| self.lint_with(&Provider::ORDINARY, false))
    }

    /// [`lint`](Self::lint) for just these providers. It also says what a view for each would lose.
    ///
    /// ```
    /// # use toolvet::{Provider, Registry};
    /// let registry = Registry::from_json(br#"[{"name": "tag", "inputSchema":
    ///     {"type": "object", "properties": {"tags": {"type": "array"}}}}]"#)?;
    /// assert_eq!(registry.lint_for(&[Provider::Openai])[0].path, "/inputSchema/properties/tags");
    /// assert!(registry.lint_for(&[Provider::Anthropic]).is_empty());
    /// # Ok::<(), toolvet::Refusal>(())
    /// ```
    pub fn lint_for(&self, providers: &[Provider]) -> Vec<Diagnostic> {
        with_load_stack(|| self.lint_with(providers, true))
    }

    /// `are_chosen` says that the caller has named the providers, and so wants their losses and limits.
    fn lint_with(&self, providers: &[Provider], are_chosen: bool) -> Vec<Diagnostic> {
        let ordinary = |provider: &Provider| match provider {
            Provider::Portable => Provider::ORDINARY.to_vec(),
            other => vec![*other],
        };
        let mut checked: Vec<_> = providers.iter().flat_map(ordinary).collect();
        checked.arrange_by_key(|&provider| provider as usize);
        checked.dedup();
        let (mut found, mut names) = (self.diagnostics(), SimilarNames::default());
        for tool in self.tools() {
            let mut warn = |code, path: &str, message| {
                found.push(Diagnostic::warning(Some(tool.name()), code, path, message));
            };
            if let Some((code, message)) = names.add(tool) {
                warn(code, "/name", message);
            }
            if let Some(message) = rejected_name(tool.listed_name(), &checked) {
                warn("provider_name", "/name", message);
            }
            for (code, path, message) in find_mistakes(tool.definition.fields()) {
                warn(code, &path, message);
            }
            // A view for a provider does not send the schema as it is written.
            if tool.provider.is_none() {
                for (path, message) in rejected_schema(tool, &checked)
                    .into_iter()
                    .chain(rejected_as_strict(tool, &checked))
                {
                    warn("provider_schema", &format!("/inputSchema{path}"), message);
                }
            }
            let chosen = providers.iter().filter(|_| are_chosen);
            for message in chosen.filter_map(|&provider| loss(tool, provider)) {
                warn("provider_loss", "/inputSchema", message);
            }
        }
        // How many tools go into one request is the host's choice, so it is checked only on request.
        let chosen =
            checked.iter().filter(|&&provider| are_chosen && Some(provider) != self.provider());
        found.extend(chosen.flat_map(|&provider| self.request_findings(provider)));
        found
    }

    /// The limits that a list for `provider` is over, and the tools that it cannot have as strict.
    pub(super) fn request_findings(&self, provider: Provider) -> Vec<Diagnostic> {
        let (Some(dialect), mut found) = (provider.dialect(), Vec::new()) else {
            return Vec::new();
        };
        if self.len() > dialect.most_tools {
            let (count, most, title) = (self.len(), dialect.most_tools, dialect.title);
            let message = format!(
                "the list has {count} tools, and {title} may take only {most} in a request; a view with `allow` makes it shorter"
            );
            found.push(Diagnostic::warning(None, "provider_limit", "", message));
        }
        let mut lister = Lister::new(Format::Mcp);
        for tool in self.tools().filter(|_| dialect.is_strict) {
            let mut schema = tool.definition.input_schema();
            dialect.convert(&mut schema, &tool.definition.resources, &mut Losses::default());
            if let Err(cause) = lister.admit(&mut schema, dialect) {
                let message = format!("a view lists it as not strict, since {cause}");
                found.push(Diagnostic::warning(
                    Some(tool.name()),
                    "not_strict",
                    "/inputSchema",
                    message,
                ));
            }
        }
        found
    }
}

/// The first tool to have each appearance, and each spelling.
#[derive(Default)]
struct SimilarNames<'r> {
    by_look: HashMap<String, &'r Tool>,
    by_letters: HashMap<Vec<u8>, &'r Tool>,
}

impl<'r> SimilarNames<'r> {
    /// A code and a message, if the tool's name is easily taken for an earlier one.
    fn add(&mut self, tool: &'r Tool) -> Option<(&'static str, String)> {
        let name = tool.listed_name();
        let twin = *self.by_look.entry(appearances(name).swap_remove(0)).or_insert(tool);
        let namesake = *self.by_letters.entry(unstyled(name).to_vec()).or_insert(tool);
        if twin.rank() != tool.rank() {
            return Some((
                "lookalike",
                format!("the name looks like {}", quoted(twin.listed_name())),
            ));
        }
        let other = (namesake.rank() != tool.rank()).then(|| quoted(namesake.listed_name()))?;
        Some(("collision", format!("the name is {other} but for case and separators")))
    }
}

fn rejected_name(name: &str, providers: &[Provider]) -> Option<String> {
    let rejecting = providers.iter().filter(|provider| !provider.names().accepts(name));
    let titles: Vec<_> = rejecting.filter_map(|provider| Some(provider.dialect()?.title)).collect();
    let titles = Some(titles.join(", ")).filter(|titles| !titles.is_empty())?;
    Some(format!("the name would be rejected by {titles}; a view with `names` gives it a safe one"))
}

/// A path and a message for each thing in the input schema that some of `providers` would reject.
fn rejected_schema(tool: &Tool, providers: &[Provider]) -> Vec<(String, String)> {
    let (mut schema, mut found) = (tool.input_schema(), Vec::<(Breach, Vec<_>)>::new());
    let mut messages = Vec::new();
    let message = |who: &str, what: &str| {
        format!("{who} would reject {what}; a view with `provider` converts it")
    };
    for dialect in providers.iter().filter_map(|provider| provider.dialect()) {
        let breaches = dialect.breaches(&mut schema);
        // Nearly every schema breaks a strict mode's rules several times over, so one finding has them all.
        if !dialect.is_open() && !breaches.is_empty() {
            let all: Vec<_> = breaches.iter().map(|breach| breach.what.as_str()).collect();
            messages.push((breaches[0].path.clone(), message(dialect.title, &all.join(", "))));
            continue;
        }
        for breach in breaches {
            match found
                .iter_mut()
                .find(|(known, _)| known.what == breach.what && known.path == breach.path)
            {
                Some((_, titles)) => titles.push(dialect.title),
                None => found.push((breach, vec![dialect.title])),
            }
        }
    }
    let word = |(Breach { path, what }, titles): (Breach, Vec<&str>)| {
        (path, message(&titles.join(", "), &what))
    };
    found.into_iter().map(word).chain(messages).collect()
}

/// The fault of a definition that asks for strict mode, and keeps the rules of none that `providers` have.
fn rejected_as_strict(tool: &Tool, providers: &[Provider]) -> Option<(String, String)> {
    (tool.definition.fields().get("strict") == Some(&true.into())).then_some(())?;
    let (mut schema, mut first) = (tool.input_schema(), None);
    for dialect in providers.iter().filter_map(|provider| provider.strict_dialect()) {
        let Breach { path, what } = dialect.breaches(&mut schema).into_iter().next()?;
        let title = dialect.title;
        first.get_or_insert((
            path,
            format!("the tool is marked `strict`, and {title} would reject {what}"),
        ));
    }
    first
}

/// What a view for `provider` cannot say of the tool in keywords.
fn loss(tool: &Tool, provider: Provider) -> Option<String> {
    let (definition, mut losses) = (&tool.definition, Losses::default());
    provider.dialect()?.convert(&mut definition.input_schema(), &definition.resources, &mut losses);
    let keywords: Vec<_> = losses.keywords.iter().map(|keyword| format!("`{keyword}`")).collect();
    let noted =
        (!keywords.is_empty()).then(|| format!("has {} only in descriptions", keywords.join(", ")));
    let in_strings =
        losses.has_json_strings.then(|| "lists some values as JSON in a string".to_owned());
    let all: Vec<_> = noted.into_iter().chain(in_strings).collect();
    let name = provider.as_str();
    (!all.is_empty()).then(|| {
        format!(
            "a view for `{name}` {}; the tool's own schema is still enforced",
            all.join(", and ")
        )
    })
}
