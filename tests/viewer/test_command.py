import re
import signal
import subprocess
import sys

from tests.viewer.visiting import PATIENCE, Visitor, connect


def test_veduta_view_serves_a_model_until_ctrl_c(tmp_path):
    model = tmp_path / "corner.obj"
    model.write_text("v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3\n")
    options = ["--no-browser", "--size", "40x30", "--background", "blue", "--controls", "fly"]
    with subprocess.Popen(
        [sys.executable, "-m", "veduta", "view", model, *options],
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # a background job inherits "ignore"
    ) as process:
        try:
            with connect(re.search(r"http\S+", process.stdout.readline())[0]) as socket:
                page = Visitor(socket)
                settings, picture = page.next("settings"), page.picture()
                process.send_signal(signal.SIGINT)
                assert process.communicate(timeout=PATIENCE) == ("", "")
        finally:
            process.kill()
    assert (settings["title"], settings["mode"], process.returncode) == ("corner.obj", "fly", 0)
    assert (picture.shape, picture[0, 0].tolist()) == ((30, 40, 4), [0, 0, 255, 255])
