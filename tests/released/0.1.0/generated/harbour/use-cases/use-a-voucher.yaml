# Recorded by hand. It passed in a fresh browser.
test_id: "use-a-voucher"
name: "Use a voucher"
url: "http://127.0.0.1:9200"
mode: read
sign_in: false
timeout: 60s
steps:
  - action: navigate
    url: "/"
  - action: click
    target:
      role: "checkbox"
      name: "Try new things"
      css: "#flag"
  - action: click
    target:
      role: "link"
      name: "Wizard"
      css: "body > main:nth-of-type(1) > a:nth-of-type(1)"
  - action: fill
    target:
      role: "textbox"
      name: "Voucher"
      css: "#voucher"
    value: "SESAME"
  - action: select
    target:
      role: "combobox"
      name: "Size"
      css: "#one > label:nth-of-type(2) > select:nth-of-type(1)"
    value: "Medium"
  - action: click
    target:
      role: "button"
      name: "Next"
      css: "#next"
  - action: assert
    text: "Gift wrap"
  - action: assert
    url: "/wizard"
  - action: assert
    text: "Extras"
  - action: assert
    no_errors: true
