"""A server's script: which step answers each request. serve.py describes the syntax."""

import random
import time
from dataclasses import dataclass, field

FAULTS = ("drop", "reset", "hang", "cut", "crash")
OPTIONS = ("times", "for", "share", "delay", "size", "body", "chunked", "close", "hangup")


@dataclass
class Step:
    action: str
    options: dict[str, str] = field(default_factory=dict)
    headers: list[str] = field(default_factory=list)

    def number(self, option: str, default: float = 0) -> float:
        return float(self.options.get(option, default))


def parse_step(text: str) -> Step:
    action, *parts = text.split(";")
    if not action.isdigit() and action not in FAULTS:
        raise ValueError(f"step {text!r}: expected a status or one of {', '.join(FAULTS)}")
    step = Step(action)
    for part in parts:
        name, _, value = part.partition("=")
        if name in OPTIONS:
            step.options[name] = value
        elif ":" in part:
            step.headers.append(part)
        else:
            raise ValueError(f"step {text!r}: {part!r} is neither an option nor a header")
    return step


@dataclass
class Route:
    steps: list[Step] = field(default_factory=list)
    uses: int = 0
    first_use: float = 0

    def used_up(self) -> bool:
        step = self.steps[0]
        if "for" in step.options:
            return self.uses > 0 and time.monotonic() - self.first_use >= step.number("for")
        return self.uses >= step.number("times", 1)

    def next_step(self) -> Step:
        if len(self.steps) > 1 and self.used_up():
            del self.steps[0]
            self.uses = 0
        if self.uses == 0:
            self.first_use = time.monotonic()
        self.uses += 1
        return self.steps[0] if self.steps else Step("200")


class Script:
    def __init__(self, words: list[str], seed: int) -> None:
        self.random = random.Random(seed)
        route = Route()
        self.routes = {"": route}
        for word in words:
            if word.startswith("/"):
                route = self.routes[word] = Route()
            else:
                route.steps.append(parse_step(word))

    def next_step(self, target: str) -> Step:
        prefix = max((prefix for prefix in self.routes if target.startswith(prefix)), key=len)
        step = self.routes[prefix].next_step()
        return step if self.random.random() < step.number("share", 1) else Step("200")
