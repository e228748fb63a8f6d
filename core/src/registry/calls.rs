//! Checking and parsing calls, and checking results.

use super::Registry;
use crate::catalog::Tool;
use crate::check::{Change, Check, Failure, RepairKind, Verdict, mend};
use crate::json::{Scanner, Source, Value};
use crate::refusal::{Refusal, Subject};
use crate::schema::{Role, Schema};

/// Longer arguments are explained at once, not copied for later.
const LONGEST_DEFERRED: usize = 16 << 10;

/// A call that passed, and the value that was checked.
#[derive(Debug)]
#[non_exhaustive]
pub struct Parsed<'r, 'a> {
    /// The tool to run.
    pub tool: &'r Tool,
    /// The arguments to run it with.
    pub arguments: Value<'a>,
}

impl Registry {
    /// The tool, if the call may run. `arguments` is JSON text; blank text means `{}`.
    ///
    /// ```
    /// # let registry = toolvet::Registry::from_json(br#"[{"name": "sleep", "inputSchema":
    /// #   {"type": "object", "properties": {"seconds": {"type": "number"}}}}]"#)?;
    /// assert!(registry.check("sleep", r#"{"seconds": 2}"#).is_ok());
    ///
    /// let refusal = registry.check("sleep", r#"{"seconds": "2"}"#).unwrap_err();
    /// assert_eq!(refusal.issues()[0].path, "/seconds");
    /// # Ok::<(), toolvet::Refusal>(())
    /// ```
    #[inline]
    pub fn check(
        &self,
        name: impl AsRef<[u8]>,
        arguments: impl AsRef<[u8]>,
    ) -> Result<&Tool, Refusal> {
        self.check_text(name.as_ref(), arguments.as_ref())
    }

    /// Not generic, so that the walk is compiled once, here, unless this crate is built for size.
    #[cfg_attr(built_for_size, inline)]
    fn check_text(&self, name: &[u8], arguments: &[u8]) -> Result<&Tool, Refusal> {
        let tool = self.resolve(name)?;
        match self.arguments_of(tool).walk(Scanner::arguments(arguments)) {
            Verdict::Proved => Ok(tool),
            verdict => self.examine_text(tool, arguments, verdict).map(|()| tool),
        }
    }

    /// [`check`](Self::check), for a binding that builds its own value from the text. `None` means
    /// that the text may have to be rewritten, and that [`parse`](Self::parse) must be called.
    #[doc(hidden)]
    #[cfg_attr(built_for_size, inline)]
    pub fn check_as_written(
        &self,
        name: &[u8],
        arguments: &[u8],
    ) -> Result<Option<&Tool>, Refusal> {
        let tool = self.resolve(name)?;
        if tool.way_back().is_some() {
            return Ok(None);
        }
        match self.arguments_of(tool).walk(Scanner::arguments(arguments)) {
            Verdict::Proved => Ok(Some(tool)),
            verdict @ Verdict::Refuted => {
                self.examine_text(tool, arguments, verdict).map(|()| Some(tool))
            }
            _ => Ok(None),
        }
    }

    /// [`check_as_written`](Self::check_as_written) for a value, which leaves refusals to `parse` too.
    #[doc(hidden)]
    #[inline(always)]
    pub fn check_value_as_written<'a>(
        &self,
        name: &[u8],
        arguments: impl Source<'a>,
    ) -> Option<&Tool> {
        let tool = self.resolve(name).ok().filter(|tool| tool.way_back().is_none())?;
        (self.arguments_of(tool).walk(arguments) == Verdict::Proved).then_some(tool)
    }

    #[cold]
    #[cfg_attr(not(built_for_size), inline(never))]
    #[cfg_attr(built_for_size, inline)]
    fn examine_text(&self, tool: &Tool, arguments: &[u8], verdict: Verdict) -> Result<(), Refusal> {
        if verdict != Verdict::Refuted || arguments.len() > LONGEST_DEFERRED {
            return self.examine(
                tool,
                self.schema_of(tool),
                Role::Arguments,
                || Scanner::arguments(arguments),
                verdict,
            );
        }
        let (registry, rank, arguments) = (self.clone(), tool.rank(), Box::<[u8]>::from(arguments));
        Err(Refusal::deferred(move || {
            let tool = registry.table.at(rank);
            registry
                .examine(
                    tool,
                    registry.schema_of(tool),
                    Role::Arguments,
                    || Scanner::arguments(&arguments),
                    verdict,
                )
                .expect_err("the walk has refuted it")
        }))
    }

    /// [`check`](Self::check) for arguments that are a value already: a host object, or a
    /// [`Tree`](crate::json::Tree).
    #[inline(always)]
    pub fn check_value<'a>(
        &self,
        name: impl AsRef<[u8]>,
        arguments: impl Source<'a> + Clone,
    ) -> Result<&Tool, Refusal> {
        self.check_value_with(name, arguments.clone(), || arguments.clone())
    }

    /// [`check_value`](Self::check_value) with two cursors over one value. `quick` may give up with
    /// any fault; `careful` is made only if `quick` has not proved the call.
    #[inline(always)]
    #[doc(hidden)]
    pub fn check_value_with<'a, 'b, S: Source<'b> + Clone>(
        &self,
        name: impl AsRef<[u8]>,
        quick: impl Source<'a>,
        careful: impl Fn() -> S,
    ) -> Result<&Tool, Refusal> {
        let tool = self.resolve(&name)?;
        self.verify(tool, self.schema_of(tool), Role::Arguments, quick, careful).map(|()| tool)
    }

    /// [`check`](Self::check), and the value that was checked. Its integers are exact, and where the
    /// schema takes only an integer, `5.0` has become `5`. In a view for a provider, it takes a call
    /// in the listed form, and gives the tool's own arguments.
    pub fn parse<'a>(
        &self,
        name: impl AsRef<[u8]>,
        arguments: &'a (impl AsRef<[u8]> + ?Sized),
    ) -> Result<Parsed<'_, 'a>, Refusal> {
        self.parse_text(name.as_ref(), arguments.as_ref())
    }

    #[cfg_attr(built_for_size, inline)]
    fn parse_text<'a>(&self, name: &[u8], arguments: &'a [u8]) -> Result<Parsed<'_, 'a>, Refusal> {
        self.parse_value(name, Scanner::arguments(arguments))
    }

    /// [`parse`](Self::parse) for arguments that are a value already.
    pub fn parse_value<'a>(
        &self,
        name: impl AsRef<[u8]>,
        arguments: impl Source<'a> + Clone,
    ) -> Result<Parsed<'_, 'a>, Refusal> {
        let tool = self.resolve(&name)?;
        let check = self.arguments_of(tool);
        let arguments = match tool.way_back() {
            None => check.parse(arguments),
            Some(way_back) => {
                way_back.accept(&check, &reader(&check, arguments), &[], &mut Vec::new())
            }
        };
        let arguments = arguments.map_err(|failure| self.failed(tool, Role::Arguments, failure))?;
        Ok(Parsed { tool, arguments })
    }

    /// The arguments as `tool` should get them, after any repairs of these kinds.
    pub(super) fn mend_arguments<'a>(
        &self,
        tool: &Tool,
        arguments: impl Source<'a> + Clone,
        kinds: &[RepairKind],
        changes: &mut Vec<Change>,
    ) -> Result<Value<'a>, Refusal> {
        let check = self.arguments_of(tool);
        let arguments = match tool.way_back() {
            None => mend(&check, arguments, kinds, changes),
            Some(way_back) => way_back.accept(&check, &reader(&check, arguments), kinds, changes),
        };
        arguments.map_err(|failure| self.failed(tool, Role::Arguments, failure))
    }

    /// Checks JSON text against the tool's `outputSchema`. Without one, any JSON passes.
    pub fn check_result_json(
        &self,
        name: impl AsRef<[u8]>,
        result: impl AsRef<[u8]>,
    ) -> Result<&Tool, Refusal> {
        self.check_result(name.as_ref(), Scanner::new(result.as_ref()))
    }

    /// [`check_result_json`](Self::check_result_json) for a result that is a value already.
    pub fn check_result<'a>(
        &self,
        name: impl AsRef<[u8]>,
        result: impl Source<'a> + Clone,
    ) -> Result<&Tool, Refusal> {
        let tool = self.resolve(&name)?;
        let schema = match &tool.definition.output {
            None => Schema::any(),
            Some(Some(schema)) => schema,
            Some(None) => return Err(self.unavailable(tool, Role::Result)),
        };
        self.verify(tool, schema, Role::Result, result.clone(), || result.clone()).map(|()| tool)
    }

    #[inline(always)]
    pub(super) fn schema_of<'t>(&self, tool: &'t Tool) -> &'t Schema {
        tool.definition.input.as_ref().expect("only callable tools resolve")
    }

    #[inline(always)]
    pub(super) fn arguments_of<'r>(&'r self, tool: &'r Tool) -> Check<'r> {
        self.check_of(tool, self.schema_of(tool), Role::Arguments)
    }

    #[inline(always)]
    fn check_of<'r>(&'r self, tool: &'r Tool, schema: &'r Schema, role: Role) -> Check<'r> {
        let settings = &self.catalog.settings;
        let limits = if role == Role::Result { &settings.result_limits } else { &settings.limits };
        Check { schema, role, limits, options: &settings.schemas, document: &*tool.definition }
    }

    #[inline(always)]
    fn verify<'a, 'b, S: Source<'b> + Clone>(
        &self,
        tool: &Tool,
        schema: &Schema,
        role: Role,
        quick: impl Source<'a>,
        careful: impl Fn() -> S,
    ) -> Result<(), Refusal> {
        match self.check_of(tool, schema, role).walk(quick) {
            Verdict::Proved => Ok(()),
            verdict => self.examine(tool, schema, role, careful, verdict),
        }
    }

    #[cold]
    #[inline(never)]
    fn examine<'a, S: Source<'a> + Clone>(
        &self,
        tool: &Tool,
        schema: &Schema,
        role: Role,
        source: impl Fn() -> S,
        verdict: Verdict,
    ) -> Result<(), Refusal> {
        let outcome = self.check_of(tool, schema, role).examine(source, verdict);
        outcome.map_err(|failure| self.failed(tool, role, failure))
    }

    pub(super) fn failed(&self, tool: &Tool, role: Role, failure: Failure) -> Refusal {
        Subject::new(&self.catalog.settings.reporting, Some(tool.listed_name()), role)
            .failed(failure)
    }
}

/// A function that reads `source` anew each time that it is called.
fn reader<'a>(
    check: &Check<'_>,
    source: impl Source<'a> + Clone,
) -> impl Fn() -> Result<Value<'a>, Failure> {
    let limits = *check.limits;
    move || Value::read(source.clone(), limits).map_err(Failure::Unreadable)
}
