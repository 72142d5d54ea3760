"""Runs NAPALM's methods for the tests: one JSON request a line in, one JSON answer a line out."""

import json
import logging
import sys
import time
import traceback

import napalm


def timed(method, args, seconds):
    """Calls a method at least once, and until the time is up."""
    calls, cpu, end = 0, 0, time.monotonic() + seconds
    while calls == 0 or time.monotonic() < end:
        started = time.process_time()
        result = method(**args)
        cpu += time.process_time() - started
        calls += 1
        del result
    return {"calls": calls, "cpu": cpu}


logging.disable()
answers, sys.stdout = sys.stdout, sys.stderr
device = None
for line in sys.stdin:
    request = json.loads(line)
    method, args = request["method"], request["args"] or {}
    answer = {}
    try:
        if method == "open":
            device = napalm.get_network_driver(args.pop("driver"))(**args)
            args = {}
        if "seconds" in request:
            answer = timed(getattr(device, method), args, request["seconds"])
        else:
            answer["result"] = getattr(device, method)(**args)
    except NotImplementedError:
        answer["missing"] = True
    except Exception:
        answer["error"] = traceback.format_exc()
    print(json.dumps(answer), file=answers, flush=True)
