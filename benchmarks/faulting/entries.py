"""A real-time league in which half the entries misbehave. Each alone must pay for its fault."""

import json
import threading
from contextlib import ExitStack, suppress
from itertools import permutations

from websockets.exceptions import ConnectionClosed
from websockets.sync.server import serve

from astorids_gym.core.registry import load_game

from .host import WITH_HELPER
from .trial import PLAY

LITTER = (
    f"if state['tick'] == 0:\n    {WITH_HELPER}\n    subprocess.Popen(['/bin/sleep', '3600'], env={{}})\n"
)
# What each does in a step, and the field of its record that must show it.
PYTHON = {
    "crasher": ("import ctypes; ctypes.string_at(0)", "forfeit"),
    "suicide": ("os.kill(os.getpid(), 9)", "forfeit"),
    "raiser": ("raise KeyError('oops')", "errors"),
    "hanger": ("import ctypes; ctypes.PyDLL(None).sleep(3600)", "hang"),  # no other thread of it can run
    "slow": (f"time.sleep(0.1)\n{PLAY}", "late"),
    "nonsense": ("return {'ships': [None, {'id': 'mine'}]}", "rejected"),
    "huge": ("return {'ships': [], 'debug': 'x' * 5_000_000}", "forfeit"),
    "litterer": (LITTER + PLAY, "actions"),
    "chatterbox": (f"print('x' * 1_000_000)\n{PLAY}", "actions"),
}
SERVERS = {
    "garbage": (lambda connection: connection.send(bytes(range(256))), "errors"),
    "flooder": (lambda connection: connection.socket.sendall(b"\x8a\x00" * 10**6), "trouble"),  # of pongs
}
HOG = "hoard = [b'x' * 2**27 for _ in range(20)]"


def _server(stack, act):
    def converse(connection):
        with suppress(ConnectionClosed, OSError):
            for request in connection:
                if json.loads(request)["method"] == "getAction":
                    act(connection)
                else:
                    connection.send('{"status": "ok", "result": {"objectId": "a"}}')

    server = stack.enter_context(serve(converse, "127.0.0.1", 0))
    threading.Thread(target=server.serve_forever, daemon=True).start()
    return f"ws://127.0.0.1:{server.socket.getsockname()[1]}"


def misbehave(trial, random, count):
    """`count` is the number of kinds of misbehaviour, which is also the number of sound entries."""
    with ExitStack() as stack:
        bad = {trial.python_entry(name, act): sign for name, (act, sign) in PYTHON.items()}
        bad |= {f"{name}={_server(stack, act)}": sign for name, (act, sign) in SERVERS.items()}
        bad[trial.container_entry("hog", HOG)] = "trouble"
        bad[trial.python_entry("unloadable", top="import no_such_module")] = None
        bad[trial.container_entry("unbuildable", dockerfile="RUN false")] = None
        bad = dict(random.sample(list(bad.items()), min(count, len(bad))))
        built_in = [*load_game().bots, *load_game().baselines]
        good = [trial.python_entry("plain"), trial.container_entry("boxed"), *dict.fromkeys(built_in)]
        good, trial.faults = good[: len(bad)], len(bad)
        trial.words = [*good, *bad, "--workers", 3, "--set", "battle_seconds=1"]
        trial.await_exit(trial.start(games=2), 0, seconds=3600)
    trial.audit()

    sound = [spec.partition("=")[0] for spec in good]
    signs = {spec.partition("=")[0]: sign for spec, sign in bad.items()}
    for name in signs:
        if (f"Set aside: {name} " in trial.log.read_text()) == bool(signs[name]):
            trial.find("Wrong results", f"{name} was {'' if signs[name] else 'not '}set aside")
    playing = [*sound, *filter(signs.get, signs)]
    for result in trial.compare([(*pair, 0) for pair in permutations(playing, 2)]):
        names = result["names"].values()
        for name, opponent, stats in zip(names, reversed(names), result["stats"].values(), strict=True):
            stats["trouble"] = stats["forfeit"] or stats["hang"] or stats["errors"] or stats["rejected"]
            if stats["trouble"] if name in sound else opponent in sound and not stats[signs[name]]:
                trial.find("Wrong results", f"{name} against {opponent}: {stats}")
