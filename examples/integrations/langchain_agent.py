"""The same bad call in a LangChain agent and in a LangGraph graph, before and after one line."""

from langchain.agents import create_agent
from langchain_core.language_models.fake_chat_models import GenericFakeChatModel
from langchain_core.messages import AIMessage
from langchain_core.tools import tool
from langgraph.graph import START, MessagesState, StateGraph
from toolvet.integrations.langchain import ToolvetMiddleware, ToolvetNode, tools_condition


@tool
def get_weather(city: str, days: int = 1) -> str:
    """Forecasts."""
    return f"{city}: sunny for {days} day(s)"


class ScriptedModel(GenericFakeChatModel):
    def bind_tools(self, tools, **kwargs):
        return self


def scripted_model() -> ScriptedModel:
    call = {"id": "1", "name": "get_weather", "args": {"city": "Oslo", "dayz": 5}}
    return ScriptedModel(messages=iter([AIMessage("", tool_calls=[call]), "Done."]))


def answer_to_bad_call(agent) -> str:
    return agent.invoke({"messages": ["Five days in Oslo?"]})["messages"][2].text


print("Before:", answer_to_bad_call(create_agent(scripted_model(), [get_weather])))
agent = create_agent(scripted_model(), [get_weather], middleware=[ToolvetMiddleware()])
print("After:", answer_to_bad_call(agent))

model = scripted_model()
graph = StateGraph(MessagesState)
graph.add_node("model", lambda state: {"messages": [model.invoke(state["messages"])]})
graph.add_node("tools", ToolvetNode([get_weather]))
graph.add_edge(START, "model").add_edge("tools", "model")
graph.add_conditional_edges("model", tools_condition)
print("After:", answer_to_bad_call(graph.compile()))
