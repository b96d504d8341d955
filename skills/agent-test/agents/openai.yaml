interface:
  display_name: "Agent Test"
  short_description: "Test every page of a web app, read-only"
  default_prompt: "Use $agent-test to test my running web app and report its bugs."
