"""What our agents may do. Start from `rules.check_tool_call` and `command.our_command`.

The hook runs this package on whatever Python it finds, with nothing installed. So it keeps to the
standard library of Python 3.9.
"""
