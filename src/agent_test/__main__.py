"""`python -m agent_test`."""

from agent_test.cli.main import main

main()
