// Zones and lines: those in force, and those drawn here. The page only gives text to copy.

const drawn = { zones: new Map(), lines: new Map() };
let inForce = { zones: {}, lines: {} };
let draft = null; // { kind, points }, while one is being drawn

const pairs = (numbers) => numbers.flatMap((x, index) => (index % 2 ? [] : [{ x, y: numbers[index + 1] }]));
const shapesOf = (kind) => new Map([...Object.entries(inForce[kind]), ...drawn[kind]]);

function drawShapes(pen, em) {
  pen.strokeStyle = pen.fillStyle = colour("shape");
  for (const kind of ["zones", "lines"]) {
    for (const [name, numbers] of shapesOf(kind)) drawShape(pen, em, kind, name, numbers);
  }
  if (draft?.points.length) drawShape(pen, em, "draft", "", draft.points);
}

function drawShape(pen, em, kind, name, numbers) {
  const points = pairs(numbers).map((point) => upright.transformPoint(point));
  const path = new Path2D();
  for (const { x, y } of points) {
    path.lineTo(x, y);
    pen.fillRect(x - em / 5, y - em / 5, em / 2.5, em / 2.5);
  }
  const [x, y] = ["x", "y"].map((axis) => points.reduce((sum, point) => sum + point[axis], 0) / points.length);
  let label = [name, x, y];
  if (kind === "zones") {
    path.closePath();
    pen.globalAlpha = 0.15;
    pen.fill(path);
    pen.globalAlpha = 1;
  } else if (kind === "lines") {
    const inward = Math.atan2(points[1].y - points[0].y, points[1].x - points[0].x) + Math.PI / 2;
    const toward = (length, turn = 0) => [x + length * em * Math.cos(inward + turn), y + length * em * Math.sin(inward + turn)];
    for (const start of [[x, y], toward(1, 0.35), toward(1, -0.35)]) {
      path.moveTo(...start);
      path.lineTo(...toward(1.5));
    }
    const [left, top] = toward(2.3);
    label = [`${name}:in`, left + (Math.cos(inward) * pen.measureText(`${name}:in`).width) / 2, top];
  }
  pen.stroke(path);
  pen.fillText(label[0], label[1] - pen.measureText(label[0]).width / 2, label[2] + em / 3);
}

// A JSON string is a TOML one too.
function settingsText() {
  return ["zones", "lines"].filter((kind) => shapesOf(kind).size).map((kind) => {
    const rows = [...shapesOf(kind)].map(([name, numbers]) => {
      return `${/^[\w-]+$/.test(name) ? name : JSON.stringify(name)} = [${numbers.join(", ")}]`;
    });
    return [`[${kind}]`, ...rows].join("\n");
  }).join("\n\n");
}

function showDrawing() {
  const hints = {
    zones: "Click the corners on the floor, then the first one again, or press Enter.",
    lines: "Click the line's two ends. Drawn from left to right, in is downward.",
  };
  $("hint").textContent = hints[draft?.kind] ?? "";
  $("scene").classList.toggle("drawing", Boolean(draft));
  for (const kind of ["zones", "lines"]) $(`draw-${kind}`).ariaPressed = draft?.kind === kind;
  $("drawn").hidden = !(drawn.zones.size || drawn.lines.size);
  $("settings").textContent = settingsText();
}

function finishDrawing() {
  const { kind, points } = draft;
  if (points.length < (kind === "zones" ? 6 : 4)) return;
  const typed = $("name").value.replace(/[:\p{C}\s]+/gu, " ").trim();
  let number = 1;
  while (shapesOf(kind).has(kind.slice(0, -1) + number)) number++;
  drawn[kind].set(typed || kind.slice(0, -1) + number, points);
  $("name").value = "";
  draft = null;
}

function forgetDrawing() {
  for (const shapes of Object.values(drawn)) shapes.clear();
  draft = null;
  showDrawing();
}

for (const kind of ["zones", "lines"]) {
  $(`draw-${kind}`).onclick = () => {
    draft = draft?.kind === kind ? null : { kind, points: [] };
    showDrawing();
  };
}
$("scene").onclick = (click) => {
  if (!draft) return;
  const { x, y } = inSource(click);
  const isNear = (point) => point && Math.hypot(point.x - x, point.y - y) < Math.max(...sourceSize) / 80;
  const earlier = pairs(draft.points);
  const closes = isNear(earlier[0]) || isNear(earlier.at(-1));
  if (!closes) draft.points.push(x, y);
  if (closes || draft.kind === "lines") finishDrawing();
  showDrawing();
};
document.addEventListener("keydown", (press) => {
  if (!draft || !["Enter", "Escape"].includes(press.key)) return;
  press.preventDefault();
  if (press.key === "Enter") finishDrawing();
  else draft = null;
  showDrawing();
});
$("forget").onclick = forgetDrawing;
$("copy").onclick = () => {
  getSelection().selectAllChildren($("settings"));
  document.execCommand("copy"); // the clipboard API is for HTTPS and localhost alone
};
