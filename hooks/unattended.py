"""Keeps an unattended run going. unattended.sh starts it, on any Python from 3.9."""

import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "src"))

from agent_test.agents.guard.turn_hook import main

main()
