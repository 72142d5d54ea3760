"""Runs NAPALM's methods for the tests: one JSON request a line in, one JSON answer a line out."""

import json
import logging
import sys
import time
import traceback

import napalm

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
        started = time.process_time()
        answer["result"] = getattr(device, method)(**args)
        answer["cpu"] = time.process_time() - started
    except NotImplementedError:
        answer["missing"] = True
    except Exception:
        answer["error"] = traceback.format_exc()
    print(json.dumps(answer), file=answers, flush=True)
