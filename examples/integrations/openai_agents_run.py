"""The same bad call in the OpenAI Agents SDK, before and after one line."""

from agents import Agent, Runner, function_tool, set_tracing_disabled
from agents.testing import ScriptedModel, assistant_message, function_call
from toolvet.integrations.openai_agents import guard


@function_tool
def set_volume(level: int) -> str:
    """Sets the volume."""
    return f"Volume: {level}"


def scripted_agent() -> Agent:
    call = function_call("set_volume", {"level": "loud"}, call_id="1")
    model = ScriptedModel([[call], [assistant_message("Done.")]])
    return Agent("assistant", model=model, tools=[set_volume])


set_tracing_disabled(True)
print("Before:", Runner.run_sync(scripted_agent(), "Louder.").new_items[1].output)
agent = scripted_agent()
print("After:", Runner.run_sync(agent, "Louder.", run_config=guard(agent)).new_items[1].output)
