"""`scripts/stage-tests` starts this."""

import sys

from .cli import main

sys.exit(main(sys.argv[1:]))
