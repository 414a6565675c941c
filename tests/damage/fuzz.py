"""A seeded fuzzer for every parser, encoder, decoder and filter, with bounds checks on.

    python -m tests.damage.fuzz --seconds 600 --seed 7    share that time between the targets
    python -m tests.damage.fuzz --seed 7                  a quick run, of fixed length
    python -m tests.damage.fuzz --case decoders:7:123     repeat one case

Cases run in a second process, so that a crash or a hang is reported with its seed like any other failure.
"""

import argparse
import faulthandler
import os
import random
import sys
import time
import traceback
from collections import Counter
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from functools import partial
from unittest import mock

import mdlzip
from mdlzip.jit.kernel import Kernel
from tests.damage import inputs
from tests.damage.archives import sample
from tests.damage.targets import TARGETS

_HANG_SECONDS = 300  # Long enough to compile a kernel on a busy machine.


def _prepare(plugins, models):
    faulthandler.enable()
    for plugin in plugins:
        mdlzip.load_plugin(plugin)
    if models:
        inputs.specs("model")[:] = models
    for seed in range(4):  # Now, so that the kernels that build them count for no case.
        sample(seed)


def _run_case(case):
    """Whether the last archive or block that the case tried reached a kernel, and its fault if it had one."""
    name, _, number = case.split(":")
    call, decompress, calls, faults = Kernel.__call__, mdlzip.decompress, [], []

    def watched_call(kernel, *arguments):
        calls.append(kernel)
        try:
            return call(kernel, *arguments)
        except IndexError:  # Noted here too, because salvage swallows errors.
            faults.append(traceback.format_exc())
            raise

    def watched_decompress(*arguments, **keywords):
        calls.clear()  # Those so far only built its input.
        return decompress(*arguments, **keywords)

    faulthandler.dump_traceback_later(_HANG_SECONDS, exit=True)
    with (
        mock.patch.object(Kernel, "__call__", watched_call),
        mock.patch("mdlzip.decompress", watched_decompress),
    ):
        try:
            TARGETS[name][0](random.Random(case), int(number))
        except Exception:
            faults.append(traceback.format_exc())
    faulthandler.cancel_dump_traceback_later()
    return bool(calls), faults[-1] if faults else None


def _cases(options, ran, spent):
    names = options.target or list(TARGETS)
    if options.case:
        yield options.case
    elif options.seconds is None:
        for name in names:
            yield from (f"{name}:{options.seed}:{number}" for number in range(TARGETS[name][1]))
    else:
        while spent.total() < options.seconds:
            name = min(names, key=spent.__getitem__)
            yield f"{name}:{options.seed}:{ran[name]}"


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--seconds", type=float)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--case", metavar="TARGET:SEED:NUMBER")
    parser.add_argument("--target", action="append", choices=TARGETS, help="run only these")
    parser.add_argument("--plugin", action="append", default=[], metavar="FILE", help="fuzz its models too")
    parser.add_argument("--model", action="append", metavar="SPEC", help="try only these")
    parser.add_argument("--stop", action="store_true", help="stop at the first failure")
    options = parser.parse_args()
    os.environ["NUMBA_BOUNDSCHECK"] = "1"

    ran, reached, failed, spent = Counter(), Counter(), Counter(), Counter()
    new_worker = partial(
        ProcessPoolExecutor, 1, initializer=_prepare, initargs=[options.plugin, options.model]
    )
    worker = new_worker()
    worker.submit(int).result()  # Its start is no target's time.
    for case in _cases(options, ran, spent):
        name, start = case.split(":")[0], time.monotonic()
        try:
            reached_kernel, fault = worker.submit(_run_case, case).result()
        except BrokenExecutor:
            reached_kernel, fault, worker = False, "The process crashed or hung.", new_worker()
        spent[name] += time.monotonic() - start
        ran[name] += 1
        reached[name] += reached_kernel
        if fault:
            failed[name] += 1
            print(f"FAILED: repeat it with --case {case}\n{fault}", flush=True)
            if options.stop:
                break
    worker.shutdown()

    row = "{:<18} {:>9} {:>16} {:>7} {:>8}".format
    print(row("target", "cases", "reached a kernel", "failed", "seconds"))
    for name in ran:
        print(row(name, ran[name], reached[name], failed[name], f"{spent[name]:.1f}"))
    return int(failed.total() > 0)


if __name__ == "__main__":
    sys.exit(main())
