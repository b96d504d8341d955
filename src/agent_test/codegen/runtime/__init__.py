"""Code that is copied into generated tests, which must run without agent-test.

agent-test itself calls only the rules for APIs. A copy leaves out the module's docstring and
imports, so the template that takes it in has to import what it uses.
"""
