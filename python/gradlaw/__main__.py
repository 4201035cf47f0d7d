"""The `gradlaw` command."""

import signal
import sys

from gradlaw._native import run_command


def main() -> None:
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # Python's handler would wait until the command returned
    sys.exit(run_command(sys.argv))


if __name__ == "__main__":
    main()
