# Recorded by browser-test 20261231-063007, with the verdict PASS.
test_id: "bt-20261231-063007-case-1"
name: "Search"
url: "http://127.0.0.1:9200/"
mode: read
sign_in: false
timeout: 60s
steps:
  - action: navigate
    url: "/"
  - action: fill
    target:
      role: "searchbox"
      name: "Search"
      css: "body > main:nth-of-type(1) > form:nth-of-type(1) > label:nth-of-type(1) > input:nth-of-type(1)"
    value: "rope"
  - action: press
    target:
      role: "searchbox"
      name: "Search"
      css: "body > main:nth-of-type(1) > form:nth-of-type(1) > label:nth-of-type(1) > input:nth-of-type(1)"
    key: "Enter"
  - action: assert
    target:
      selector: "tbody tr"
    count: "1"
  - action: assert
    url: "q=rope"
  - action: assert
    no_errors: true
