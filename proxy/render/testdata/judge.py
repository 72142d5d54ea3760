"""Runs slsutil.renderer in a masterless Salt for each case on standard input, and prints the results."""
import json
import pathlib
import sys

import salt.config
import salt.loader

root = pathlib.Path(sys.argv[1])
request = json.load(sys.stdin)
for name, content in request["files"].items():
    path = root / "served" / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(content.encode())

opts = salt.config.minion_config(None)
opts.update(
    file_client="local",
    cachedir=str(root / "cache"),
    extension_modules=str(root / "none"),
    file_roots={"base": [str(root / "served")]},
    grains=request["grains"],
    pillar=request["pillar"],
)
functions = salt.loader.minion_mods(opts, utils=salt.loader.utils(opts))
results = []
for case in request["cases"]:
    live = functions.pack["__opts__"]
    for name, default in dict(jinja_env={}, jinja_sls_env={}, allow_undefined=False, jinja_trim_blocks=False, jinja_lstrip_blocks=False).items():
        live[name] = case.get("config", {}).get(name, default)
    try:
        results.append({"return": functions["slsutil.renderer"](**case["kwarg"])})
    except Exception as error:
        results.append({"error": str(error)})
json.dump(results, sys.stdout)
