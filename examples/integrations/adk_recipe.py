"""A callback that checks the tool calls of an agent of Google's ADK, and three calls through it."""

import asyncio

from google.adk import Agent
from google.adk.models import BaseLlm, LlmResponse
from google.adk.runners import InMemoryRunner
from google.adk.tools import FunctionTool
from google.genai.types import ModelContent, Part
from toolvet import Registry


def toolvet_callback(tools):
    registry = Registry([tool._get_declaration() for tool in tools])

    def check(tool, args, tool_context):
        # ADK adds tools of its own, such as `transfer_to_agent`. A wrong name has no declaration.
        if tool._get_declaration() and all(tool.name != each.name for each in tools):
            return None
        vetted = registry.vet("gemini", {"name": tool.name, "args": args}, repair=["type"])
        if not vetted.ok:
            return {"error": str(vetted.error)}
        args.update(vetted.arguments)
        return None

    return check


def get_weather(city: str, days: int = 1) -> str:
    """Forecasts."""
    return f"{city}: sunny for {days} day(s)"


class ScriptedModel(BaseLlm):
    call: Part

    async def generate_content_async(self, llm_request, stream=False):
        answer = llm_request.contents[-1].parts[0].function_response
        part = Part(text=next(iter(answer.response.values()))) if answer else self.call
        yield LlmResponse(content=ModelContent([part]))


async def main():
    tools = [FunctionTool(get_weather)]
    for name, args in [
        ("get_weather", {"city": "Oslo"}),
        ("get_weather", {"city": "Oslo", "dayz": 5}),
        ("get_wether", {"city": "Oslo"}),
    ]:
        model = ScriptedModel(model="scripted", call=Part.from_function_call(name=name, args=args))
        check = toolvet_callback(tools)
        agent = Agent(name="assistant", model=model, tools=tools, before_tool_callback=check)
        events = await InMemoryRunner(agent).run_debug("Weather in Oslo?", quiet=True)
        print(events[-1].content.parts[0].text)


asyncio.run(main())
