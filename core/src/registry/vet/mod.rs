//! One step of a hand-written agent loop: a provider's tool calls in, the things to do out.

mod early;
mod stream;

pub use self::stream::Stream;
use super::{Registry, Repaired};
use crate::check::RepairKind;
use crate::json::{Scanner, Value, read};
use crate::names::{MAX_NAME_BYTES, without_values};
use crate::provider::{Call, Format};
use crate::refusal::{Code, Reason, Refusal};
use crate::text::quoted;

/// What to do with a provider's tool call.
#[derive(Debug)]
pub enum Vetted<'r> {
    /// Run this tool with these arguments.
    Run(Repaired<'r, 'static>),
    /// Run nothing, and send `reply` back to the model.
    #[non_exhaustive]
    Refuse {
        /// Why not.
        refusal: Refusal,
        /// The refusal in the provider's form, with the call's id.
        reply: Value<'static>,
        /// The call's id, or `null` if it has none.
        id: Value<'static>,
    },
}

impl<'r> Vetted<'r> {
    /// The answer to `call`, for a binding that has its own way to check it.
    #[doc(hidden)]
    pub fn of(
        format: Format,
        call: &Call<'_>,
        outcome: Result<Repaired<'r, 'static>, Refusal>,
    ) -> Self {
        match outcome {
            Ok(repaired) => Self::Run(Repaired { id: call.id(), ..repaired }),
            Err(refusal) => Self::refuse(format, call, refusal),
        }
    }
    /// The call's id, or `null` if it has none.
    pub fn id(&self) -> &Value<'static> {
        let (Self::Run(Repaired { id, .. }) | Self::Refuse { id, .. }) = self;
        id
    }

    fn refuse(format: Format, call: &Call<'_>, refusal: Refusal) -> Self {
        Self::Refuse { reply: call.reply(format, &refusal), id: call.id(), refusal }
    }
}

impl Registry {
    /// Checks each tool call in a whole response or an assistant's message, in order, after any
    /// `repairs`. It skips what is not the host's to run. If the response says that its output ran
    /// out, the call that it ends in is refused as `truncated`, however whole it looks.
    ///
    /// ```
    /// # use toolvet::{Format, Registry, Vetted};
    /// let registry = Registry::from_json(br#"[{"name": "clock"}]"#)?;
    /// let response = br#"{"role": "assistant", "stop_reason": "max_tokens", "content": [
    ///     {"type": "tool_use", "id": "toolu_1", "name": "clock", "input": {}},
    ///     {"type": "tool_use", "id": "toolu_2", "name": "clock", "input": {}}]}"#;
    /// let answers = registry.vet_all(Format::Anthropic, response, &[])?;
    /// assert!(matches!(answers[..], [Vetted::Run(_), Vetted::Refuse { .. }]));
    /// # Ok::<(), toolvet::Refusal>(())
    /// ```
    pub fn vet_all(
        &self,
        format: Format,
        response: impl AsRef<[u8]>,
        repairs: &[RepairKind],
    ) -> Result<Vec<Vetted<'_>>, Refusal> {
        let calls = Call::all_in(format, &response)?;
        Ok(calls.iter().map(|call| self.vet_call(format, call, repairs)).collect())
    }

    /// [`vet_all`](Self::vet_all) for one call, which cannot see why the response ended. It fails
    /// only if `call` is no tool call.
    ///
    /// ```
    /// # use toolvet::{Format, Registry, Vetted};
    /// let registry = Registry::from_json(br#"[{"name": "clock"}]"#)?;
    /// let call = br#"{"type": "tool_use", "id": "toolu_1", "name": "clok", "input": {}}"#;
    /// let Vetted::Refuse { reply, .. } = registry.vet(Format::Anthropic, call, &[])? else {
    ///     panic!("there is no such tool");
    /// };
    /// assert_eq!(reply.get("tool_use_id"), Some(&"toolu_1".into()));
    /// # Ok::<(), toolvet::Refusal>(())
    /// ```
    pub fn vet(
        &self,
        format: Format,
        call: impl AsRef<[u8]>,
        repairs: &[RepairKind],
    ) -> Result<Vetted<'_>, Refusal> {
        Ok(self.vet_call(format, &Call::one(format, &call)?, repairs))
    }

    #[cfg_attr(built_for_size, inline)]
    fn vet_call(&self, format: Format, call: &Call<'_>, repairs: &[RepairKind]) -> Vetted<'_> {
        let repair = |()| self.repair(call.name(self.separator()), call.arguments(), repairs);
        Vetted::of(
            format,
            call,
            self.check_envelope(call).and_then(repair).map(Repaired::into_owned),
        )
    }

    /// The refusal of a call whose arguments cannot be read, for a client that has yet to send it.
    #[doc(hidden)]
    pub fn unreadable(&self, name: &str, error: &crate::json::Error) -> Refusal {
        self.subject(Some(name)).unreadable(error)
    }

    /// Refuses a call that is cut off or malformed, whatever its name and its arguments are.
    /// [`vet`](Self::vet) does this by itself.
    #[inline]
    pub fn check_envelope(&self, call: &Call<'_>) -> Result<(), Refusal> {
        let is_plain = !call.is_unfinished
            && call.fault.is_none()
            && call.streamed_text.is_none()
            && call.loose_keys.is_empty();
        if is_plain { Ok(()) } else { self.examine_envelope(call) }
    }

    #[cold]
    fn examine_envelope(&self, call: &Call<'_>) -> Result<(), Refusal> {
        let streamed = call.streamed_text.as_deref();
        let unreadable =
            streamed.and_then(|text| read(&mut Scanner::arguments(text), self.limits()).err());
        let fault = call.fault.clone().or_else(|| self.misplaced_argument(call));
        if !call.is_unfinished && fault.is_none() && unreadable.is_none() {
            return Ok(());
        }
        let name = call.name(self.separator());
        let name =
            str::from_utf8(&name).ok().filter(|name| (1..=MAX_NAME_BYTES).contains(&name.len()));
        let shown =
            name.map(|name| if self.contains(name) { name.into() } else { without_values(name) });
        let subject = self.subject(shown.as_deref());
        Err(match (fault, unreadable) {
            (Some((reason, message)), _) if !call.is_unfinished => {
                subject.refusal(Code::InvalidRequest, reason, message, "Nothing was run.")
            }
            (_, Some(cause)) if shown.is_some() => subject.unreadable(&cause),
            _ => subject.unfinished(),
        })
    }

    /// The fault of a call that has one of its tool's parameters beside its name, where it is lost.
    fn misplaced_argument(&self, call: &Call<'_>) -> Option<(Reason, String)> {
        call.loose_keys.first()?;
        let name = call.name(self.separator());
        let shape = &self.resolve(&name).ok()?.definition.input.as_ref().ok()?.shape;
        let declared = &shape.node(shape.root)?.object.keys;
        let key =
            call.loose_keys.iter().find_map(|key| declared.own_copy(str::from_utf8(key).ok()?))?;
        let message = format!(
            "The call has {} beside its name. Put it in the call's arguments.",
            quoted(key)
        );
        Some((Reason::BadCall, message))
    }
}
