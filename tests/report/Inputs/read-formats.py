"""read-formats.py REPORT: parses the JSON, JUnit and SARIF, which must agree."""

import json
import pathlib
import sys
from xml.etree import ElementTree

folder = pathlib.Path(sys.argv[1])
report = json.loads((folder / "report.json").read_text("utf-8"))
sarif = json.loads((folder / "report.sarif").read_text("utf-8"))
suite = ElementTree.parse(folder / "junit.xml").find("testsuite")
bugs = report["bugs"]
[run] = sarif["runs"]
assert (report["version"], sarif["version"]) == (1, "2.1.0")
assert len(run["results"]) == len(bugs)
assert int(suite.get("tests")) == len(suite)
for tag, count in ("failure", "failures"), ("skipped", "skipped"):
    assert int(suite.get(count)) == len(suite.findall(f"testcase/{tag}"))

for bug, result, case in zip(bugs, run["results"], suite):
    assert case.get("name") == bug["id"]
    assert case[0].tag == ("skipped" if "known" in bug else "failure")
    assert bool(result["suppressions"]) == ("known" in bug)
    assert result["ruleId"] in [rule["id"] for rule in run["tool"]["driver"]["rules"]]
    place = result["locations"][0]["physicalLocation"]
    base = run["originalUriBaseIds"][place["artifactLocation"]["uriBaseId"]]
    assert "uri" not in base and "holds this file" in base["description"]["text"]
    lines = (folder / place["artifactLocation"]["uri"]).read_text().split("\n")
    assert lines[place["region"]["startLine"] - 1].startswith("define ")
print(f"{len(bugs)} bugs, {suite.get('skipped')} known")
