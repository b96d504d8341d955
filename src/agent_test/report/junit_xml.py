"""The pieces that the JUnit reports of a run and of scenarios share."""

from xml.etree.ElementTree import Element, SubElement, indent, tostring

from agent_test.report.wording import legible

_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def add_case(suite: Element, group: str, name: str, seconds: float = 0.0) -> Element:
    names = {"classname": legible(group), "name": legible(name), "time": f"{seconds:.2f}"}
    return SubElement(suite, "testcase", names)


def set_counts(element: Element) -> None:
    """Of the cases below it, at any depth."""
    element.set("tests", str(len(element.findall(".//testcase"))))
    for name, tag in _COUNTED.items():
        element.set(name, str(len(element.findall(f".//testcase/{tag}"))))


def xml_text(root: Element) -> str:
    indent(root)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{tostring(root, encoding="unicode")}\n'
