"""run-emitted.py REPORT SCRATCH: runs every lit test and script of a report.

Each must show its bug with the real opt, and no longer with a fixed one.
"""

import os
import pathlib
import shutil
import subprocess
import sys

report, scratch = (pathlib.Path(word).resolve() for word in sys.argv[1:3])
fixed = pathlib.Path(__file__).resolve().with_name("fixed-opt")
bugs = sorted(path for path in report.iterdir() if path.is_dir())
shutil.rmtree(scratch, ignore_errors=True)
(scratch / "bin").mkdir(parents=True)
(scratch / "lit.cfg").write_text(
    "import lit.formats\n"
    "config.name = 'emitted'\n"
    "config.test_format = lit.formats.ShTest()\n"
    "config.suffixes = ['.ll']\n"
)
(scratch / "bin/opt").write_text(
    f"#!/bin/sh\nPATH='{os.environ['PATH']}' exec '{fixed}' \"$@\"\n"
)
(scratch / "bin/opt").chmod(0o755)


def run(command, **variables):
    return subprocess.run(
        command,
        env={**os.environ, **variables},
        cwd=scratch,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        errors="replace",
    )


for bug in bugs:
    shutil.copy(bug / "test.ll", scratch / f"{bug.name}.ll")
today = run(["lit", "-v", "."]).stdout
later = run(["lit", "-v", "."], PATH=f"{scratch}/bin:{os.environ['PATH']}").stdout

for bug in bugs:
    assert f"FAIL: emitted :: {bug.name}.ll" in today, today
    assert f"PASS: emitted :: {bug.name}.ll" in later, later
    # It fails for the bug, and not for a mistake in the test.
    log = today.split(f"TEST 'emitted :: {bug.name}.ll' FAILED")[1].split("\n*****")[0]
    command = (bug / "test.ll").read_text().split("\n")[0]
    if "FileCheck" not in command:
        assert "PLEASE submit a bug report" in log, log
    elif "| not FileCheck" in command:
        assert log.count("error:") == 1, log
        assert "error:" in log.split("executed command: not FileCheck")[1], log
    else:
        assert "excluded string found in input" in log, log

    script = bug / "reproduce.sh"
    for status, variables in (1, {}), (0, {"OPT": "bin/opt"}), (125, {"OPT": "false"}):
        result = run([script], **variables)
        assert result.returncode == status, (bug.name, variables, result.stdout)
    assert run(["opt", "-disable-output", bug / "program.ll"]).returncode == 0

assert not (scratch / "injected").exists()
print(f"ran the test and the script of {len(bugs)} bugs")
