#!/usr/bin/env python3
"""A points-to analysis for `ptrfuzz --external`, as small as one can be.

It follows pointers through getelementptr, select and phi. Of a pointer that may
come from anywhere else, such as a load or a call, it claims nothing.
"""
import re
import sys
from pathlib import Path

COPY = re.compile(r'^ *%(pointer\.\d+) = (?:getelementptr|select|phi) (.*)$', re.MULTILINE)
POINTER = re.compile(r'(?:ptr|\[) [%@]([\w.]+)')

sources = {name: POINTER.findall(operands) for name, operands in COPY.findall(Path(sys.argv[1]).read_text())}


def objects_of(pointer: str) -> set[str] | None:
    seen = {pointer}
    waiting = [pointer]
    while waiting:
        name = waiting.pop()
        if not name.startswith('object.') and name not in sources:
            return None
        new = set(sources.get(name, [])) - seen
        seen |= new
        waiting += new
    return {name for name in seen if name.startswith('object.')}


for each in sources:
    objects = objects_of(each)
    if objects is not None:
        print('pointsto', each, *sorted(objects))
print('done')
