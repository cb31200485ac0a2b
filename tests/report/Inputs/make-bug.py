"""make-bug.py WORK PROGRAM SUBJECT...: makes a bug of a program as it stands.

Triage would rename its values. Free text is filled with the worst there is.
"""

import json
import pathlib
import subprocess
import sys

work, program, *subject = sys.argv[1:]
checked = json.loads(
    subprocess.run(
        ["ptrfuzz", "check", "--json", *subject, program], stdout=subprocess.PIPE
    ).stdout
)
finding = checked["findings"][0]
text = "</script><img src=x> ]]> ``` {{x}} $(touch injected)\x1b\x00\uffff\nRUN: true\nEOF"
folder = pathlib.Path(work, "bugs", subject[1])
folder.mkdir(parents=True)
bug = {
    "version": 1,
    "subject": subject[1],
    "symptom": finding["cause"],
    "needs": [text],
    "program": pathlib.Path(program).read_text(),
    "instructions": 1,
    "findings": [],
    "subjects": [text],
    "native": {
        "confirmed": False,
        "summary": text,
        **dict.fromkeys(["opt_arguments", "commands"], []),
        **dict.fromkeys(["program", "driver", "before", "after"], ""),
        "at_o2": False,
    },
    "record": {
        "subject": subject[1],
        "cause": finding["cause"],
        "traits": "",
        "verdict": "unsound",
        "function": checked["function"],
        "subject_arguments": subject,
        "oracle_arguments": [],
        "llvm": "22",
        "finding": finding,
    },
}
if subject[1] == "laa":
    bug["known"] = {"signatures": [], "reason": text, "upstream": ["javascript:x", text]}
(folder / "bug.json").write_text(json.dumps(bug))
