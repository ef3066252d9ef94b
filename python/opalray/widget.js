// The browser's half of the Jupyter widget. One change is with the kernel at a time, and those that
// come meanwhile are merged, so a slow picture never builds up a queue.

function element(parent, tag, properties = {}) {
  return parent.appendChild(Object.assign(document.createElement(tag), properties));
}

function slider(parent, name, onInput) {
  const row = element(parent, "label", { style: "display: flex; gap: 0.6em; max-width: 640px" });
  element(row, "span", { textContent: name, style: "width: 3em" });
  const input = element(row, "input", { type: "range", name, style: "flex: 1", oninput: onInput });
  const output = element(row, "output", { style: "width: 6em" });
  const show = (min, max, step, value, isHeld) => {
    row.style.display = min < max ? "flex" : "none";
    Object.assign(input, { min, max, step }, isHeld ? {} : { value });
    output.textContent = Number(Number(input.value).toPrecision(5));
  };
  return { input, show };
}

function render({ model, el }) {
  let waiting = {};
  let isBusy = false;
  const send = () => {
    if (isBusy || !Object.keys(waiting).length) return;
    isBusy = true;
    model.send(waiting);
    waiting = {};
  };
  const orbit = (right, up, zoom) => {
    const [a, b, c] = waiting.orbit ?? [0, 0, 1];
    waiting.orbit = [a + right, b + up, c * zoom];
    send();
  };

  const image = element(el, "img", {
    className: "opalray-picture",
    alt: "The rendered scene",
    draggable: false,
    style: "max-width: 100%; cursor: grab; touch-action: none",
  });
  let last = null;
  image.onpointerdown = (event) => {
    image.setPointerCapture(event.pointerId);
    last = event;
  };
  image.onlostpointercapture = () => (last = null);
  image.onpointermove = (event) => {
    if (!last) return;
    const degrees = 180 / image.clientHeight;
    orbit(degrees * (event.clientX - last.clientX), degrees * (last.clientY - event.clientY), 1);
    last = event;
  };
  image.onwheel = (event) => {
    event.preventDefault();
    orbit(0, 0, 1.15 ** Math.max(-1, Math.min(-event.deltaY / 100, 1)));
  };

  const time = slider(el, "Time", () => {
    waiting.frame = time.input.valueAsNumber;
    send();
  });
  const setRange = () => {
    const ends = [low.input.valueAsNumber, high.input.valueAsNumber];
    if (ends[0] < ends[1]) waiting.range = ends;
    send();
  };
  const low = slider(el, "Low", setRange);
  const high = slider(el, "High", setRange);
  const failure = element(el, "div", { style: "color: #c33" });

  const show = () => {
    URL.revokeObjectURL(image.src);
    image.src = URL.createObjectURL(new Blob([model.get("picture")], { type: "image/png" }));
    const [min, max] = model.get("limits");
    const [from, to] = model.get("range");
    time.show(0, model.get("frames") - 1, 1, model.get("frame"), "frame" in waiting);
    low.show(min, max, "any", from, "range" in waiting);
    high.show(min, max, "any", to, "range" in waiting);
  };
  for (const name of ["picture", "limits", "range", "frame"]) model.on(`change:${name}`, show);
  model.on("msg:custom", (answer) => {
    failure.textContent = answer.failure;
    isBusy = false;
    send();
  });
  show();
  return () => URL.revokeObjectURL(image.src);
}

export default { render };
