"""Asks a model server one question, through an SDK and an optional retry layer around it.

usage: agent.py SDK[-async] URL [tenacity|langgraph]

The SDK keeps its default of three attempts, and the layer makes three too. Prints the answer, or
the class of the last error and exits 1.
"""

import asyncio
import importlib
import sys
from typing import TypedDict

QUESTION = {"model": "m", "max_tokens": 9, "messages": [{"role": "user", "content": "Hello"}]}
CLIENTS = {"openai": "OpenAI", "anthropic": "Anthropic"}


class State(TypedDict):
    answer: str


def asker(name, url):
    sdk, _, style = name.partition("-")
    make = getattr(importlib.import_module(sdk), style.title() + CLIENTS[sdk])
    client = make(base_url=url, api_key="sk-not-a-key")
    create = (client.chat.completions if sdk == "openai" else client.messages).create
    if not style:
        return lambda: create(**QUESTION).id
    loop = asyncio.new_event_loop()
    return lambda: loop.run_until_complete(create(**QUESTION)).id


def with_tenacity(ask):
    import tenacity

    return tenacity.Retrying(stop=tenacity.stop_after_attempt(3), reraise=True)(ask)


def with_langgraph(ask):
    from langgraph.graph import START, StateGraph
    from langgraph.types import RetryPolicy

    graph = StateGraph(State)
    policy = RetryPolicy(max_attempts=3, initial_interval=0.01, jitter=False)
    graph.add_node("ask", lambda state: {"answer": ask()}, retry_policy=policy)
    graph.add_edge(START, "ask")
    return graph.compile().invoke({"answer": ""})["answer"]


LAYERS = {"": lambda ask: ask(), "tenacity": with_tenacity, "langgraph": with_langgraph}

if __name__ == "__main__":
    ask = asker(sys.argv[1], sys.argv[2])
    try:
        print(LAYERS["".join(sys.argv[3:])](ask))
    except Exception as error:
        print(type(error).__name__)
        sys.exit(1)
