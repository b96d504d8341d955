"""The real command, which gives an app that has gone away two seconds to come back, not ten."""

from agent_test.cli.main import main
from agent_test.engine import outages

if __name__ == "__main__":
    assert outages._RESTART_SECONDS
    outages._RESTART_SECONDS = 2
    main()
