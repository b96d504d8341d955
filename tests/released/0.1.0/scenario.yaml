test_id: "home-close-closes-the-dialog"
name: "Home: \"Close\" closes the dialog"
url: "http://127.0.0.1:46555/"
mode: read
sign_in: false
timeout: 60s
steps:
  - action: navigate
    url: "/"
  - action: click
    target:
      role: "button"
      name: "About"
      css: "body > main:nth-of-type(1) > button:nth-of-type(1)"
  - action: assert
    target:
      role: "dialog"
    visible: true
  - action: click
    target:
      role: "button"
      name: "Close"
      dialog: "About the harbour"
      css: "#about > button:nth-of-type(1)"
  - action: assert
    target:
      role: "dialog"
    visible: false
