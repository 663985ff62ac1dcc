"""As a worker's sitecustomize: when it opens X while the file X.mishap exists, it does what that file says."""

import os
import signal
import sys
import time
from pathlib import Path


def misbehave(event, arguments):
    if event == "open" and str(arguments[0]).endswith(".obj") and (order := Path(f"{arguments[0]}.mishap")).exists():
        mishap = order.read_text()
        order.with_suffix(".ids").write_text(f"{os.getpid()} {os.getppid()}")
        order.with_suffix(".ids").rename(order.with_suffix(".reached"))
        if mishap == "die":
            os.kill(os.getpid(), signal.SIGKILL)
        if mishap == "chatter":
            os.write(1, b"a library says hello\n")
        while mishap == "hang" and order.exists():
            time.sleep(0.01)


if "veduta.batches.worker" in sys.orig_argv:
    sys.addaudithook(misbehave)
