"""A ROCm dist, made by rock. `ROOT` is its folder, for `ROCM_PATH`."""

import os
import signal
import sys
from pathlib import Path
from typing import NoReturn

ROOT: Path = Path(__file__).resolve().parent


def main() -> NoReturn:
    """Runs the dist's program that has the name of the calling script."""
    # Python ignores these, and a program would inherit that.
    for number in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(number, signal.SIG_DFL)
    program = ROOT / "bin" / Path(sys.argv[0]).name
    os.execv(program, [str(program), *sys.argv[1:]])
