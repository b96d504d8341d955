"""Code that is copied into generated tests, which must run without agent-test.

agent-test never calls it. A copy leaves out the module's docstring and imports, so the template
that takes it in has to import what it uses.
"""
