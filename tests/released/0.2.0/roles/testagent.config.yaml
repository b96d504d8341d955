version: 1
url: http://localhost:3000
roles: [boss, clerk]
shared:
  - /prices
  - {route: /reports/*, roles: [clerk]}
priorities: [/tides]
patterns:
  fold: [/boats/:name]
  apart: [/reports/*]
requirements: [A booking cannot start in the past]
min_coverage: 80
sign_in:
  fields: {Region: Europe}
sandbox:
  create: cp -a data "$AGENT_TEST_SANDBOX"
  reset: rm -r "$AGENT_TEST_SANDBOX/data" && cp -a data "$AGENT_TEST_SANDBOX"
  restart: true
