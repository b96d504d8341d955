interface:
  display_name: "Page Testing"
  short_description: "Test one page of a web app in depth"
  default_prompt: "Use $page-testing to test one page of my app."
