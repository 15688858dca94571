"""Fuzzes every reader of outside input, one at a time. It needs the render extra, and Linux or macOS.

    python benchmarks/fuzz.py [--seconds 180] [--seed 0] [READER or PREFIX ...]
    python benchmarks/fuzz.py --again runs/fuzz/FILE

A reader may accept a case or refuse it with one short line, quickly and in bounded memory, and what it
accepts must be usable. A case that does anything else is saved under runs/fuzz, and the exit code is 1.
"""

import argparse
import faulthandler
import hashlib
import multiprocessing
import resource
import sys
import time
import traceback
from pathlib import Path

from fuzzing.search import READERS, Breeder, refusal

FOUND = Path("runs/fuzz")
MAX_SECONDS = 2.0  # of processor time, for one case
HUNG_SECONDS = 120
MAX_GROWTH_MB = 500


def peak_mb():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)


def fuzz(name, seconds, seed):
    reader = READERS[name]()
    for case in reader.seeds:
        assert refusal(reader, case) is None, "a sound case was refused"
    breeder, faults, cases, accepted, slowest, start_mb = Breeder(reader, seed), set(), 0, 0, 0.0, peak_mb()
    current, deadline = FOUND / f"{name}.crashed", time.monotonic() + seconds
    faulthandler.enable()
    while time.monotonic() < deadline:
        current.write_bytes(case := breeder.next())  # it stays if the process dies
        faulthandler.dump_traceback_later(HUNG_SECONDS, exit=True)
        cases, started, before_mb = cases + 1, time.process_time(), peak_mb()
        try:
            reason = refusal(reader, case)
            slowest = max(slowest, taken := time.process_time() - started)
            assert taken < MAX_SECONDS, f"it took {taken:.1f} s"
            assert peak_mb() <= max(before_mb, start_mb + MAX_GROWTH_MB), f"it reached {peak_mb():.0f} MB"
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            if (
                kind := f"{type(error).__name__} at {Path(place.filename).name}:{place.lineno}"
            ) not in faults:
                faults.add(kind)
                saved = current.replace(FOUND / f"{name}.{hashlib.sha256(case).hexdigest()[:8]}")
                print(f"{saved}: {kind}: {str(error)[:200]!a}", file=sys.stderr)
        else:
            accepted += reason is None
            breeder.note(case, reason)
    current.unlink(missing_ok=True)
    cells = (
        f"{cases:,}",
        f"{accepted / cases:.0%}",
        f"{1000 * slowest:,.0f} ms",
        f"{peak_mb() - start_mb:.0f} MB",
    )
    print(f"| {name} | {' | '.join(cells)} | {len(faults)} |", flush=True)
    sys.exit(bool(faults))


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("readers", nargs="*", default=[""], help=", ".join(READERS))
    parser.add_argument("--seconds", type=float, default=180, help="for each reader")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--again", type=Path, metavar="FILE", help="read one saved case")
    options = parser.parse_args()
    if options.again:
        return print(refusal(READERS[options.again.stem](), options.again.read_bytes()) or "Accepted.")
    names = [name for name in READERS if name.startswith(tuple(options.readers))]
    if not names:
        parser.error(f"the readers are {', '.join(READERS)}")
    FOUND.mkdir(parents=True, exist_ok=True)
    print(
        "| Reader | Cases | Accepted | Slowest | Memory added | Faults |\n|:--|--:|--:|--:|--:|--:|",
        flush=True,
    )
    failed = []
    for name in names:
        process = multiprocessing.get_context("spawn").Process(
            target=fuzz, args=(name, options.seconds, options.seed)
        )
        process.start()
        process.join()
        failed += [name] * bool(process.exitcode)
    return f"Faults in {', '.join(failed)}. The cases are in {FOUND}." if failed else None


if __name__ == "__main__":
    sys.exit(main())
