interface:
  display_name: "Browser QA"
  short_description: "Run YAML scenarios, with evidence and pass rates"
  default_prompt: "Use $browser-qa to run this project's browser scenarios."
