"""The cases of ../shared on the IR's interpreter, after lowering and after every pass."""

import subprocess

from cases import each_case
from harness import SHARED


@each_case(lambda case: case.is_current and "points" in case and not case.searches)
def test_case_holds_in_every_form_of_the_ir(binary, case):
    command = [binary.parent / "test_ir_models", case.source, SHARED / f"cases/{case.name}.json"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert done.returncode == 0, done.stdout + done.stderr
