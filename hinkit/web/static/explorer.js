// Conveniences only: the pages are links and forms.

for (const button of document.querySelectorAll("[data-copy]")) {
  button.addEventListener("click", async () => {
    const query = button.previousElementSibling;
    try {
      await navigator.clipboard.writeText(query.textContent);
      button.textContent = "Copied";
    } catch {
      // Plain HTTP from another machine has no clipboard.
      getSelection().selectAllChildren(query);
      button.textContent = "Selected";
    }
    setTimeout(() => (button.textContent = "Copy"), 1500);
  });
}

for (const form of document.querySelectorAll("[data-live]")) {
  const address = () => `${form.action}?${new URLSearchParams(new FormData(form))}`;
  let timer;
  form.addEventListener("input", () => {
    clearTimeout(timer);
    timer = setTimeout(async () => {
      const asked = address();
      const text = await (await fetch(asked)).text();
      const results = new DOMParser().parseFromString(text, "text/html").getElementById("results");
      if (results && asked === address()) {
        document.getElementById("results").replaceChildren(...results.childNodes);
        history.replaceState(null, "", asked);
      }
    }, 150);
  });
}

// An empty field is no parameter.
for (const form of document.querySelectorAll("[data-sparse]")) {
  form.addEventListener("formdata", ({ formData }) => {
    for (const [name, value] of [...formData]) if (!value) formData.delete(name);
  });
}
