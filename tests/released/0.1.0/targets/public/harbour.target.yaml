name: harbour
adapter: playwright-web
url: http://127.0.0.1:46555
success:
  min_scenarios: 2
