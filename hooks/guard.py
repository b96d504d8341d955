"""Judges a tool call. guard.sh starts it, on any Python from 3.9."""

import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
sys.path.insert(0, str(ROOT / "src"))

from agent_test.agents.guard.hook import main  # noqa: E402

main(ROOT)
