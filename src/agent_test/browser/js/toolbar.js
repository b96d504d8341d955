// Wires the toolbar's window. Text from the app is only ever set as text.

() => {
  const $ = (id) => document.getElementById(id);
  const make = (tag, text, className = "") => Object.assign(document.createElement(tag), { textContent: text, className });
  const item = (className, ...parts) => {
    const li = make("li", "", className);
    li.append(...parts);
    return li;
  };

  for (const form of document.forms) {
    form.addEventListener("submit", async (event) => {
      event.preventDefault();
      if (await command(form.getAttribute("id"), Object.fromEntries(new FormData(form)))) form.reset();
    });
  }
  for (const id of ["stop", "discard", "finish"]) $(id).addEventListener("click", () => command(id, {}));
  $("writes").addEventListener("change", () => command("writes", $("writes").checked ? { on: "on" } : {}));

  window.preview = ([name, picture]) => {
    const image = Object.assign(new Image(), { src: `data:image/png;base64,${picture}`, alt: `Preview of ${name}` });
    $("checkpoints").prepend(item("", ...(picture ? [image] : []), make("span", name)));
  };

  window.render = (view) => {
    $("target").textContent = `agent-test: ${view.target}`;
    $("writes").checked = view.writes;
    document.body.classList.toggle("writes", view.writes);
    $("mode").textContent = view.writes ? "What you do now changes the app's data." : "Read-only: whatever would change data is stopped.";
    $("message").textContent = view.message;
    $("message").className = view.trouble ? "bad" : "";
    $("recording").textContent = view.recording === null ? "Use cases" : `● Recording: ${view.recording}`;
    $("recording").className = view.recording === null ? "" : "bad";
    $("start").hidden = view.recording !== null;
    $("under-way").hidden = view.recording === null;
    const grew = view.steps.length > $("steps").children.length;
    $("steps").replaceChildren(...view.steps.map((step) => Object.assign(make("li", step), { title: step })));
    if (grew) $("steps").scrollTop = $("steps").scrollHeight;
    $("use-cases").replaceChildren(...view.use_cases.map((text) => make("li", text)));
    $("calls").replaceChildren(...view.calls.map(([method, address, outcome, bad]) =>
      item(bad ? "bad" : "", make("span", method), Object.assign(make("span", address), { title: address }), make("span", outcome))));
  };
}
