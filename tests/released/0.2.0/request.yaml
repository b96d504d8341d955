name: A boat from the API is shown
url: http://localhost:3000
steps:
  - {action: request, url: /api/boats, status: 200, expect: {0.fee: 7}, save: {boat: 0.id}}
  - {action: navigate, url: "/boats/${boat}"}
  - {action: rightclick, with_text: Fee}
  - {action: drag, with_text: Fee, by: "120,0"}
  - {action: resize, size: 390x800}
  - {action: reload}
  - {action: assert, text: Fee}
