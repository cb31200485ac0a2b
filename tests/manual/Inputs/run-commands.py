"""run-commands.py CHECKOUT BUILD SCRATCH

Runs the commands of each page in order, in a folder that has a stand-in for
every file that the manual asks its reader to bring.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

checkout, build, scratch = (Path(word).resolve() for word in sys.argv[1:])

# What is not run here, and why.
SLOW = {
    r"^scripts/test": "it runs this test",
    r"^cmake (-G|--build|-S)|old/scripts/run|clusterfuzzlite|^git clone": "it builds",
    r"^sudo |^cpack ": "package/deb.test installs, without root",
    r"^scripts/bench|^bench/": "fuzz/bench.test and gate/planted.test run these",
    r"--slurm": "the tests in cluster/ start a Slurm",
    r"^cd llvm-project|^git bisect": "bisect/bisect.test has a history to search",
    r"^cvise ": "the tests in bisect/ run it",
    r"-minimize_crash": "it needs a bug that is new, as the target's tests in fuzz/ have",
    r"^cargo ": "it needs Rust",
}

LOOP = """void copy(int *a, int *b, int n) {
  for (int i = 0; i < n; ++i)
    a[i] = b[i] + 1;
}
int parse_sum(int *p, int *q) { *p = 1; *q = 2; return *p + *p; }
"""
# The vectorizer takes a stride of 2^32 - 1 for -1.
MISCOMPILED = """void walk(char *restrict a, char *restrict b, long n) {
  for (long i = 0; i < n; ++i)
    a[i] = b[i * 4294967295];
}
"""


def put(folder, names, text):
    for name in names.split():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)


def link(folder, names, target):
    for name in names.split():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).symlink_to(target)


def furnish(folder):
    sound = (checkout / "tests/cli/Inputs/reload.ll").read_text()
    wrong = next(checkout.glob("reports/gvn-miscompile-null-compare-*/program.ll"))
    put(folder, "f.ll loop.ll program.ll TEST.ll my-tests/f.ll tests/f.ll corpus/f.ll", sound)
    put(folder, "llvm/test/Transforms/GVN/my-test.ll target/release/deps/NAME-0.ll", sound)
    put(folder, "my-corpus/f.ll crash-SHA1", sound)
    put(folder, "big.ll", wrong.read_text())
    listings = re.findall(r"```llvm\n(.*?)```", (checkout / "docs/claims.md").read_text(), re.S)
    put(folder, "copy.ll", next(text for text in listings if "define void @copy" in text))
    put(folder, "f.c loop.c rows.c src/hot.c", LOOP)
    put(folder, "big.c", MISCOMPILED)
    put(folder, "program.c", "int a, *p;\nint main(void) { p = &a; return *p; }\n")
    entry = {"directory": str(folder), "file": "f.c", "command": "cc -O2 -c f.c"}
    put(folder, "compile_commands.json build/compile_commands.json", json.dumps([entry]))
    put(folder, "wrapper.py", "import runpy, sys\ndel sys.argv[1:3]\n"
        "runpy.run_path('docs/external/copies.py', run_name='__main__')\n")
    opt = Path(shutil.which("opt-22")).resolve()
    link(folder, "bin/NEW bin/OLD new/bin/opt old/bin/opt my/bin/opt llvm/build/bin/opt", opt)
    link(folder, "scripts/run build/ptrfuzz", build / "ptrfuzz")
    link(folder, "build/offset-aa.so", build / "offset-aa.so")
    link(folder, "scripts/install-svf", checkout / "scripts/install-svf")
    link(folder, "docs", checkout / "docs")
    subprocess.run(["ptrfuzz", "triage", "--quick", "--passes", "gvn", "--work", "night", "big.ll"],
                   cwd=folder, check=True, capture_output=True)
    for name in "ptrfuzz-work", "here", "there", "run":
        shutil.copytree(folder / "night", folder / name)


def commands_of(page):
    """The lines of `sh` blocks, and those after a prompt in any other block."""
    for language, block in re.findall(r"^ *```(\w*)\n(.*?)^ *```", page.read_text(), re.M | re.S):
        for line in map(str.strip, block.splitlines()):
            if line and (language == "sh" or line.startswith("$ ")):
                yield re.sub(r" +# .*", "", line.removeprefix("$ "))


def shortened(command):
    command = command.replace("/shared/run", "run")
    command = re.sub(r"-max_total_time=\d+", "-runs=20", command)
    command = re.sub(r"-fork=\d+", "-fork=1 -max_total_time=1", command)
    command = re.sub(r"--count \d\d+", "--count 5", command)
    command = re.sub(r"--jobs \d+", "--jobs 1", command)
    campaign = re.search(r"(ptrfuzz|scripts/run) (fuzz|review)\b", command)
    if not campaign:
        return command
    rest = re.sub(r" --(time|runs|seed) \S+", "", command[campaign.end():])
    limit = " --time 2s" if campaign[2] == "review" else " --runs 12"
    return command[:campaign.end()] + limit + " --seed 1" + rest


def problem_with(command, folder, variables):
    environment = {**os.environ, **variables, "HOME": str(folder),
                   "PATH": f"{folder}/bin:{os.environ['PATH']}"}
    run = subprocess.run(["bash", "-c", shortened(command)], cwd=folder, env=environment,
                         stdin=subprocess.DEVNULL, capture_output=True, text=True, errors="replace")
    output = run.stdout + run.stderr
    if "> comment.md" in command:
        output += (folder / "comment.md").read_text()
    # A campaign that is cut short may not get to every subject, and a report of it says so too.
    too_short = re.search(r" (fuzz|review|report)\b", command) and "no evidence" in output.lower()
    allowed = {0, 1} if re.search(r"(ptrfuzz|scripts/run) ", command) else {0}
    if run.returncode in allowed | ({2} if too_short else set()):
        if not re.search("ptrfuzz: error: (?!no evidence)", output):
            return None
    return f"status {run.returncode}\n{output[-1500:]}"


def main():
    ran, failed, unused = 0, 0, set(SLOW)
    for page in [checkout / "README.md", *sorted(checkout.glob("docs/*.md"))]:
        folder, variables = scratch / page.stem, {}
        for command in commands_of(page):
            if slow := {pattern for pattern in SLOW if re.search(pattern, command)}:
                unused -= slow
            elif assignment := re.fullmatch(r'(\w+)="(.*)"', command):
                variables[assignment[1]] = assignment[2]
            else:
                if not folder.exists():
                    furnish(folder)
                ran += 1
                if problem := problem_with(command, folder, variables):
                    failed += 1
                    print(f"{page.name}: {command}: {problem}", file=sys.stderr)
    for pattern in unused:
        print(f"no command matches {pattern}", file=sys.stderr)
    print(f"ran {ran} commands")
    return bool(failed or unused)


sys.exit(main())
