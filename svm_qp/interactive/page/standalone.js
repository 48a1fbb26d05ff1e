// The entry point for `svm-qp playground`: files and replies come from the local server.
import { mount } from "./app.js";

const read = async (name) => (await fetch(name)).text();

async function send(request) {
  try {
    const options = { method: "POST", headers: { "Content-Type": "application/json" } };
    const response = await fetch(`ask${location.search}`, {
      ...options,
      body: JSON.stringify(request),
    });
    if (response.status === 500)
      return { refused: "Python raised an error. The terminal shows it." };
    return await response.json();
  } catch {
    return { refused: "The server has stopped. Run svm-qp playground again." };
  }
}

mount(document.body, read, send);
