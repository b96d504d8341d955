"""Lists the routes of real apps that the firewall would stop by their address alone.

python benchmarks/links.py
"""

import re
from collections import Counter
from pathlib import Path

from agent_test.policy.addresses import action_in_url
from agent_test.policy.url_parts import parse_target


def main() -> None:
    routes: Counter[str] = Counter()
    stopped: Counter[str] = Counter()
    for listing in sorted(Path(__file__).with_name("source_routes").glob("*.txt")):
        for kind, path in re.findall(r"^(\w+) (\S+)", listing.read_text(), re.M):
            routes[kind] += 1
            if act := action_in_url(parse_target(re.sub(r":\w+\??|\*", "5", path))):
                stopped[act.effect] += 1
                print(act.effect, kind, listing.stem, path)
    print(f"Routes: {dict(routes)}. Stopped: {dict(stopped)}.")


if __name__ == "__main__":
    main()
