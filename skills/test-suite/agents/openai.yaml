interface:
  display_name: "Test Suite"
  short_description: "Generate and heal a Playwright suite for an app"
  default_prompt: "Use $test-suite to generate a Playwright regression suite for my running web app."
