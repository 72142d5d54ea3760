"""Answers for saltgate's differential tests, from a masterless Salt minion.

Reads {dir, graphs, cases} as JSON. A graph is {high, test}; a case is {files, config, steps}.
"""
import copy
import json
import logging
import os
import shutil
import sys

import salt.config
import salt.loader
import salt.state

logging.disable(logging.CRITICAL)
job = json.load(sys.stdin)
home = job["dir"]
base = salt.config.minion_config(None)
base.update(id="sw1", file_client="local", fileserver_list_cache_time=0, autoload_dynamic_modules=False,
            state_events=False, multiprocessing=False, pillar_roots={"base": []}, file_roots={"base": []},
            grains=job["grains"], cachedir=home + "/cache", sock_dir=home + "/sock", conf_file=home + "/minion",
            extension_modules=home + "/ext", local=True)
os.makedirs(base["cachedir"], exist_ok=True)


def run_graphs(graphs):
    state = salt.state.State(copy.deepcopy(base), initial_pillar={"some": "pillar"})
    for graph in graphs:
        state.pre = {}
        state.reset_run_num()
        state.opts["test"] = state.states.opts["test"] = graph["test"]
        yield state.call_high(graph["high"])


def run_case(case, number):
    opts = copy.deepcopy(base)
    opts.update(case.get("config", {}), cachedir=f"{home}/cache{number}")
    os.makedirs(opts["cachedir"])
    roots = {"base": [f"{home}/{number}/base"]}
    for name, text in case.get("files", {}).items():
        env, _, path = name.rpartition(":")
        root = roots.setdefault(env or "base", [f"{home}/{number}/{env}"])[0]
        os.makedirs(os.path.dirname(f"{root}/{path}"), exist_ok=True)
        with open(f"{root}/{path}", "w", newline="") as file:
            file.write(text)
    opts.update(file_roots=dict(sorted(roots.items())), pillar={})
    context = {}
    functions = salt.loader.minion_mods(opts, context=context, utils=salt.loader.utils(opts))
    os.mkdir(home + "/work")
    for step in case["steps"]:
        context["retcode"] = 0
        answer = functions[step["fun"]](*step.get("arg", []), **step.get("kwarg", {}))
        yield {"return": answer, "retcode": context["retcode"]}
    shutil.rmtree(home + "/work")


json.dump({"graphs": list(run_graphs(job["graphs"])),
           "cases": [list(run_case(case, i)) for i, case in enumerate(job["cases"])]}, sys.stdout)
