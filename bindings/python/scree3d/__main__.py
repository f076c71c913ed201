"""The commands of the `scree` program that need no window."""

import signal
import sys

from . import _native


def main() -> int:
    # Python's own handler would only run once the command has ended.
    signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.run(["scree3d", *sys.argv[1:]])


if __name__ == "__main__":
    sys.exit(main())
