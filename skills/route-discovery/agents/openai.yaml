interface:
  display_name: "Route Discovery"
  short_description: "List the routes of a running web app"
  default_prompt: "Use $route-discovery to map the routes of my app."
