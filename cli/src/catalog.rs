//! The options that say how a catalog file is loaded.

use std::convert::Infallible;
use std::path::Path;

use clap::builder::PossibleValuesParser;
use toolvet::json::{Limits, Value};
use toolvet::{Filter, Options, Provider, Registry};

use crate::Failure;
use crate::proxy::protocol::in_terms_of_flags;

// The flags of a command that sees a catalog as one provider does.
#[derive(clap::Args)]
#[command(next_help_heading = "Loading")]
pub(crate) struct Loading {
    #[command(flatten)]
    pub(crate) base: BaseLoading,
    /// Use this provider's names and schema dialect: openai, openai_strict, anthropic,
    /// anthropic_strict, gemini, gemini_openapi, bedrock, portable or mcp
    #[arg(long, conflicts_with = "names")]
    provider: Option<Provider>,
}

// The flags of `Loading` without `--provider`, for a command that gives it another meaning.
#[derive(clap::Args)]
#[command(next_help_heading = "Loading")]
pub(crate) struct BaseLoading {
    /// The grammar of names and the spelling of codes [default: mcp]
    #[arg(long, value_parser = PossibleValuesParser::new(["mcp", "platform", "actions"]))]
    profile: Option<String>,
    /// What becomes of keys that a schema does not declare [default: refuse]
    #[arg(long, value_parser = PossibleValuesParser::new(["refuse", "near_miss", "allow"]))]
    undeclared: Option<String>,
    /// Assert `format`
    #[arg(long)]
    formats: bool,
    /// Stop if any definition is unusable
    #[arg(long)]
    strict: bool,
    /// Any of the library's options, as a JSON object
    #[arg(long, value_name = "JSON", default_value = "{}", hide_default_value = true)]
    options: String,
    /// The file is an object with each server's catalog under its name
    #[arg(long)]
    pub(crate) servers: bool,
    /// Offer only these names or globs, with commas between; may be repeated
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = trimmed)]
    allow: Option<Vec<String>>,
    /// Withhold these names or globs, with commas between; may be repeated
    #[arg(long, value_name = "NAMES", value_delimiter = ',', value_parser = trimmed)]
    deny: Vec<String>,
    /// Let --allow, --deny and --view name a tool that is absent
    #[arg(long)]
    missing_ok: bool,
    /// Use names that this provider accepts: openai, anthropic, gemini, bedrock, mcp or portable
    #[arg(long, value_name = "PROVIDER")]
    names: Option<Provider>,
    /// A further view, as a JSON object of the library's filters; may be repeated
    #[arg(long, value_name = "JSON")]
    view: Vec<String>,
}

impl Loading {
    pub(crate) fn load(&self, path: &Path) -> Result<Registry, Failure> {
        narrowed(self.base.load(path)?, self.provider_filter())
    }

    /// The filters that lead from the whole catalog to the view.
    pub(crate) fn filters(&self) -> Result<Vec<Filter>, Failure> {
        Ok(self.base.filters()?.into_iter().chain(self.provider_filter()).collect())
    }

    fn provider_filter(&self) -> Option<Filter> {
        self.provider.map(|provider| Filter { provider: Some(provider), ..Filter::default() })
    }
}

impl BaseLoading {
    pub(crate) fn load(&self, path: &Path) -> Result<Registry, Failure> {
        narrowed(self.load_whole(path)?, self.filters()?)
    }

    /// The catalog under the options alone, with no view.
    pub(crate) fn load_whole(&self, path: &Path) -> Result<Registry, Failure> {
        let options = self.options()?;
        let catalog = std::fs::read(path).map_err(|error| Failure::about(path, error))?;
        let registry =
            if self.servers { options.load_servers_json(&catalog) } else { options.load(&catalog) };
        registry.map_err(|refusal| Failure::about(path, refusal))
    }

    fn filters(&self) -> Result<Vec<Filter>, Failure> {
        let mut filters = Vec::new();
        if self.allow.is_some() || !self.deny.is_empty() || self.names.is_some() {
            filters.push(Filter {
                allow: self.allow.clone(),
                deny: self.deny.clone(),
                names: self.names,
                ..Filter::default()
            });
        }
        for filter in &self.view {
            filters.push(Filter::from_json(filter.as_bytes())?);
        }
        filters.iter_mut().for_each(|filter| filter.missing_ok |= self.missing_ok);
        Ok(filters)
    }

    pub(crate) fn options(&self) -> Result<Options, Failure> {
        let options = Value::parse(self.options.as_bytes(), Limits::NONE);
        let mut options =
            options.map_err(|refusal| Failure::Input(format!("--options: {refusal}")))?;
        let flags = [
            ("profile", self.profile.as_deref().map(Value::from)),
            ("undeclared", self.undeclared.as_deref().map(Value::from)),
            ("formats", self.formats.then_some(true.into())),
            ("strict", self.strict.then_some(true.into())),
        ];
        for (key, value) in flags.into_iter().filter_map(|(key, value)| Some((key, value?))) {
            options.set(key, value);
        }
        Ok(Options::from_json(options.to_json().as_bytes())?)
    }
}

fn narrowed(
    registry: Registry,
    filters: impl IntoIterator<Item = Filter>,
) -> Result<Registry, Failure> {
    let view = filters.into_iter().try_fold(registry, |registry, filter| registry.view(filter));
    view.map_err(|refusal| Failure::Input(in_terms_of_flags(&refusal)))
}

fn trimmed(name: &str) -> Result<String, Infallible> {
    Ok(name.trim().into())
}
