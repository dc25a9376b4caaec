"""Runs the `dlrand` command that the package holds."""

import os
import signal
import sys
from pathlib import Path

from . import _core


def main() -> None:
    # Python ignores these, and a program inherits that.
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
    os.execv(Path(_core.__file__).parent / "bin" / "dlrand", ["dlrand", *sys.argv[1:]])


if __name__ == "__main__":
    main()
