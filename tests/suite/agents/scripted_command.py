"""A model command that plays a script: `scripted_command.py SCRIPT [PROMPT]`.

The script maps a text that a prompt holds to the answers of its turns. Calls are logged beside it.
"""

import json
import os
import re
import sys
from pathlib import Path

script = Path(sys.argv[1])
prompt = sys.argv[2] if len(sys.argv) > 2 else sys.stdin.buffer.read().decode()
with script.with_suffix(".log").open("a", encoding="utf-8") as log:
    seen = {
        "prompt": prompt,
        "environment": dict(os.environ),
        "files": list(map(str, Path().iterdir())),
    }
    log.write(json.dumps(seen) + "\n")
answers = next(its for key, its in json.loads(script.read_bytes()).items() if key in prompt)
answer = answers[min(len(re.findall(r"(?m)^## Turn ", prompt)), len(answers) - 1)]
sys.stdout.buffer.write((answer if isinstance(answer, str) else json.dumps(answer)).encode())
