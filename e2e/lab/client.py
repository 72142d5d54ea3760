"""Lends Salt's own client, key manager and event bus to the lab.

Each message, in either direction, is four bytes of length and then msgpack.
"""

import os
import socket
import sys
import threading
import time

# Salt prints notices, which must not fall among the messages.
pipe = os.fdopen(os.dup(1), "wb")
os.dup2(2, 1)

import salt.channel.client
import salt.client
import salt.config
import salt.crypt
import salt.key
import salt.payload
import salt.utils.event
import salt.utils.minions

opts = salt.config.client_config(os.path.join(sys.argv[1], "master"))
writing = threading.Lock()


def send(**message):
    packed = salt.payload.dumps(message)
    with writing:
        pipe.write(len(packed).to_bytes(4, "big") + packed)
        pipe.flush()


def await_master():
    for port in opts["ret_port"], opts["publish_port"]:
        while True:
            with socket.socket() as probe:
                if probe.connect_ex(("127.0.0.1", port)) == 0:
                    break
            time.sleep(0.1)
    with salt.channel.client.ReqChannel.factory(opts, crypt="clear") as channel:
        channel.send({"cmd": "ping"}, timeout=180)


def forward_events(listening):
    bus = salt.utils.event.get_master_event(opts, opts["sock_dir"], listen=True)
    while not bus.connect_pub(timeout=5):
        time.sleep(0.1)
    listening.set()
    while True:
        event = bus.get_event(wait=60, full=True)
        if event:
            send(tag=event["tag"], data=event["data"])


def publish(**job):
    return client.run_job(timeout=120, **job).get("minions", [])


def match(target):
    return salt.utils.minions.CkMinions(opts).check_minions(target, "compound", greedy=False)["minions"]


def key(action, name):
    with salt.key.Key(opts) as keys:
        if action == "rotate":
            # From 3007 on, a master heeds only a request that holds its id.
            named = [opts["id"]] if hasattr(salt.crypt, "read_dropfile") else []
            return salt.crypt.dropfile(opts["cachedir"], opts["user"], *named)
        return getattr(keys, action)(name)


await_master()
listening = threading.Event()
threading.Thread(target=forward_events, args=[listening], daemon=True).start()
listening.wait()
client = salt.client.LocalClient(mopts=opts)
send(result=None)
while header := sys.stdin.buffer.read(4):
    request = salt.payload.loads(sys.stdin.buffer.read(int.from_bytes(header, "big")))
    try:
        send(result={"publish": publish, "match": match, "key": key}[request.pop("do")](**request))
    except Exception as error:
        send(error=repr(error))
