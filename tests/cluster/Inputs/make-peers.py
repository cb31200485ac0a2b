# make-peers.py WORK TASKS BATCHES PROGRAMS: writes what running tasks would.
import json
import pathlib
import sys
import time

work, (tasks, batches, programs) = sys.argv[1], map(int, sys.argv[2:])
stats = dict(programs=5, seconds=1, verdicts={}, findings=[], disagreements=0, internal_errors=0)
for task in range(tasks):
    home = pathlib.Path(work, "tasks", f"peer-{task}")
    home.mkdir(parents=True)
    for batch in range(batches):
        texts = [f"define void @peer{task}.{batch}.{i}() {{\n  ret void\n}}\n" for i in range(programs)]
        (home / f"{batch}.json").write_text(json.dumps(dict(version=1, programs=texts)))
    state = dict(version=1, updated=int(time.time()), interval=120, jobs=1, ended=False, batches=batches, stats=stats)
    (home / "task.json").write_text(json.dumps(state))
