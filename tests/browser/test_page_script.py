"""The page scripts share one scope, in which a second function of a name replaces the first."""

import re
from collections import Counter

from agent_test.browser.scripts import page_script


def test_no_two_scripts_declare_one_name():
    declared = re.findall(r"(?m)^(?:async )?(?:function\*?|const|let) (\w+)", page_script())
    assert len(declared) > 300
    assert [name for name, count in Counter(declared).items() if count > 1] == []
