"""Brings faults on real leagues, and checks what they leave. It needs Linux, Docker, and root for the disk.

    python benchmarks/faults.py [--seed 0] [--count N] [SCENARIO ...]

It checks that no finished match is lost or doubled, that no fault of the host changes a result, that no
container or process is left, and that each run ends with the right code. If any fails, the exit code is 1.
"""

import argparse
import signal
import sys
from random import Random

from faulting import entries, host
from faulting.trial import FINDINGS, Trial

SCENARIOS = {  # each with its number of faults
    "kill-python": (host.kill_python_league, 80),
    "kill-containers": (host.kill_container_league, 20),
    "kill-agents": (host.kill_agents, 6),
    "disk": (host.fill_disk, 6),
    "docker": (host.cut_docker, 6),
    "entries": (entries.misbehave, 14),
}


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("scenarios", nargs="*", default=list(SCENARIOS), help=", ".join(SCENARIOS))
    parser.add_argument("--count", type=int, help="of faults in each scenario, for a shorter or longer run")
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    if not set(options.scenarios) <= set(SCENARIOS):
        parser.error(f"the scenarios are {', '.join(SCENARIOS)}")
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    columns = ["Faults", "Matches", *FINDINGS, "Minutes"]
    print(f"| Scenario | {' | '.join(columns)} |\n|:--|{'--:|' * len(columns)}", flush=True)
    failed = False
    for name in options.scenarios:
        (scenario, count), trial = SCENARIOS[name], Trial(name)
        try:
            scenario(trial, Random(options.seed), options.count or count)
        finally:
            for process in trial.processes():  # there are some only if this script is stopped
                process.terminate()
        trial.report()
        failed |= bool(trial.findings)
    return failed


if __name__ == "__main__":
    sys.exit(main())
