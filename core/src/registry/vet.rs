//! One step of a hand-written agent loop: a provider's tool call in, the thing to do out.

use super::Registry;
use crate::call::Call;
use crate::check::{RepairKind, Repaired};
use crate::json::Value;
use crate::refusal::{Envelope, Refusal};

/// What to do with a provider's tool call.
#[derive(Debug)]
pub enum Vetted<'r> {
    /// Run this tool with these arguments.
    Run(Repaired<'r, 'static>),
    /// Run nothing, and send `reply` back to the model.
    Refuse {
        /// Why not.
        refusal: Refusal,
        /// The refusal in the provider's form, with the call's id.
        reply: Value<'static>,
    },
}

impl Registry {
    /// Checks a tool call in the JSON that `format`'s API gives it in, after any `repairs`. It fails
    /// only if `call` is no tool call.
    ///
    /// ```
    /// # use toolvet::{Envelope, Registry, Vetted};
    /// let registry = Registry::from_json(br#"[{"name": "clock"}]"#)?;
    /// let call = br#"{"type": "tool_use", "id": "toolu_1", "name": "clok", "input": {}}"#;
    /// let Vetted::Refuse { reply, .. } = registry.vet(Envelope::Anthropic, call, &[])? else {
    ///     panic!("there is no such tool");
    /// };
    /// assert_eq!(reply.get("tool_use_id"), Some(&"toolu_1".into()));
    /// # Ok::<(), toolvet::Refusal>(())
    /// ```
    pub fn vet(
        &self,
        format: Envelope,
        call: impl AsRef<[u8]>,
        repairs: &[RepairKind],
    ) -> Result<Vetted<'_>, Refusal> {
        let call = Call::from_json(call.as_ref())?;
        let arguments = match format {
            Envelope::Openai | Envelope::OpenaiResponses => call.arguments(),
            _ => call.arguments_as_sent(),
        };
        Ok(match self.repair(call.name(self.separator()), arguments, repairs) {
            Ok(Repaired { tool, arguments, changes }) => {
                Vetted::Run(Repaired { tool, arguments: arguments.into_owned(), changes })
            }
            Err(refusal) => {
                Vetted::Refuse { reply: refusal.render(format, call.id()).into_owned(), refusal }
            }
        })
    }
}
