interface:
  display_name: "Screenshot Protocol"
  short_description: "Find and read the screenshots of a test run"
  default_prompt: "Use $screenshot-protocol to find the picture behind a finding."
