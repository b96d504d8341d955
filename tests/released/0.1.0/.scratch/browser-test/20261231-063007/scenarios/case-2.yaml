# Recorded by browser-test 20261231-063007, with the verdict PASS.
test_id: "bt-20261231-063007-case-2"
name: "Add"
url: "http://127.0.0.1:9200/"
mode: write
sign_in: false
timeout: 60s
max_retries: 0
steps:
  - action: navigate
    url: "/"
  - action: assert
    no_text: "Oar"
  - action: fill
    target:
      role: "textbox"
      name: "Name"
      css: "body > main:nth-of-type(1) > form:nth-of-type(2) > label:nth-of-type(1) > input:nth-of-type(1)"
    value: "Oar"
  - action: click
    target:
      role: "button"
      name: "Add"
      css: "#add"
  - action: assert
    text: "Oar"
