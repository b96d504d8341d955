"""The parts of a tab, which find elements, act on them and scan the page."""
