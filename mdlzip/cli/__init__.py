"""The `mdlzip` command."""

import signal


def main() -> None:
    if signal.getsignal(signal.SIGINT) == signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)  # Or Ctrl-C during the imports shows a traceback.
    from mdlzip.cli.dispatch import dispatch

    dispatch()
