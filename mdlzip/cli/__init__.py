"""The `mdlzip` command."""

import gc
import os
import signal


def main() -> None:
    if signal.getsignal(signal.SIGINT) == signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Or Ctrl-C during the imports shows a traceback.
    gc.set_threshold(100_000)  # Imports make many objects and no garbage: searching them is wasted time.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")  # The command has its own threads, within -T.
    from mdlzip.cli.dispatch import dispatch

    dispatch()
