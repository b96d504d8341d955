interface:
  display_name: "Browser Test"
  short_description: "Check one thing in a web app, in plain words"
  default_prompt: "Use $browser-test to check that search works in my running web app."
