// The entry point for anywidget: files and replies come from the kernel.

/** A notebook loads one module. Each of ours gets a blob URL, and its imports point at those. */
function moduleUrl(name, files, urls) {
  const link = (_, other) => `from "${moduleUrl(other, files, urls)}"`;
  const source = () => files[name].replace(/from "\.\/([\w.]+)"/g, link);
  return (urls[name] ??= URL.createObjectURL(new Blob([source()], { type: "text/javascript" })));
}

async function render({ model, el }) {
  const files = model.get("_files");
  const urls = {};
  const { mount } = await import(moduleUrl("app.js", files, urls));
  Object.values(urls).forEach(URL.revokeObjectURL);

  // Every view of the widget hears every reply, so ids must differ between views.
  const prefix = Math.random();
  const waiting = new Map();
  let sent = 0;
  const send = (request) =>
    new Promise((resolve) => {
      const id = `${prefix}/${sent++}`;
      waiting.set(id, resolve);
      model.send({ id, request });
    });
  model.on("msg:custom", ({ id, reply }) => {
    waiting.get(id)?.(reply);
    waiting.delete(id);
  });
  return mount(el, (name) => files[name], send);
}

export default { render };
