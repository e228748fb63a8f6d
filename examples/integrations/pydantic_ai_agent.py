"""The same bad call in a Pydantic AI agent, before and after one line."""

from pydantic_ai import Agent, Tool
from pydantic_ai.messages import ModelResponse, TextPart, ToolCallPart
from pydantic_ai.models.function import FunctionModel
from toolvet.integrations.pydantic_ai import ToolvetCapability

schema = {"type": "object", "properties": {"level": {"type": "integer"}}, "required": ["level"]}
set_volume = Tool.from_schema(lambda level: f"Volume: {level}", "set_volume", "Sets it.", schema)


def script(messages, info) -> ModelResponse:
    """Makes a bad call, and then repeats the answer that it gets."""
    if len(messages) == 1:
        return ModelResponse(parts=[ToolCallPart("set_volume", '{"level": "loud"}')])
    return ModelResponse(parts=[TextPart(messages[-1].parts[0].content)])


model = FunctionModel(script)
print("Before:", Agent(model, tools=[set_volume]).run_sync("Louder.").output)
agent = Agent(model, tools=[set_volume], capabilities=[ToolvetCapability()])
print("After:", agent.run_sync("Louder.").output)
