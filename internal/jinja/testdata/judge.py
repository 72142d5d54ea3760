"""Renders each line of JSON on standard input with Jinja2, and answers each with a line.

The answer holds "text" or "error", or neither where the result is not one to compare.
With "repeat" in the request it also holds the "seconds" of CPU that one rendering takes.
"""
import json
import signal
import sys
import time
import warnings

import jinja2
import jinja2.sandbox

warnings.simplefilter("ignore")


class Slow(BaseException):
    pass


def give_up(*_):
    raise Slow


def render(case):
    env = jinja2.sandbox.SandboxedEnvironment(
        loader=jinja2.DictLoader(case["files"]),
        extensions=["jinja2.ext.do", "jinja2.ext.loopcontrols"],
        undefined=jinja2.Undefined if case["lenient"] else jinja2.StrictUndefined,
        **case["options"],
    )
    env.globals.update(json.loads(case["variables"]))  # as Salt does
    template = env.from_string(case["template"])
    answer = {"text": template.render()}
    if case["repeat"]:
        start = time.process_time()
        for _ in range(case["repeat"]):
            template.render()
        answer["seconds"] = (time.process_time() - start) / case["repeat"]
    return answer


signal.signal(signal.SIGVTALRM, give_up)
for line in sys.stdin:
    signal.setitimer(signal.ITIMER_VIRTUAL, 5)
    try:
        result = render(json.loads(line))
    except (Slow, MemoryError, RecursionError):
        result = {}
    except Exception as error:
        result = {"error": f"{type(error).__name__}: {error}"}
    print(json.dumps(result))
