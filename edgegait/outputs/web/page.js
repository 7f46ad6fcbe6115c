"use strict";

const $ = (id) => document.getElementById(id);
const colour = (name) => getComputedStyle(document.documentElement).getPropertyValue(`--${name}`);
const sentence = (text) => text[0].toUpperCase() + text.slice(1) + ".";
const SILENCE_MS = 5000;

const query = new URLSearchParams(location.search);
const cards = new Map();
let advice = {};
let stream = null;
let silence = null;
let drawing = false;
let upright = new DOMMatrix(); // from the source's pixels to the canvas
let sourceSize = [0, 0];

function connect() {
  stream?.close();
  clearTimeout(silence);
  if (document.hidden) return; // a tab that nobody looks at costs the camera nothing
  stream = new EventSource(`live?${query}`);
  stream.addEventListener("advice", (message) => (advice = JSON.parse(message.data)));
  stream.onmessage = (message) => {
    expectNews();
    show(JSON.parse(message.data));
  };
  stream.onerror = showDisconnected;
  expectNews();
}

// A pulled cable raises no error, so silence counts as one.
function expectNews() {
  clearTimeout(silence);
  silence = setTimeout(() => {
    showDisconnected();
    connect();
  }, SILENCE_MS);
}

function showDisconnected() {
  showState("Disconnected", "edgegait is not answering. Trying again.");
  for (const id of ["fps", "latency", "present"]) $(id).textContent = "–";
  showTracks([]);
}

function showState(state, notice) {
  if ($("state").textContent !== state) $("state").textContent = state;
  $("state").className = state === "Live" ? "live" : "";
  $("notice").textContent = notice ?? "";
  $("notice").hidden = !notice;
}

function show({ camera, cameras, scene }) {
  const report = cameras[camera];
  showCameras(Object.keys(cameras), camera);
  if (!report.online) showState("Camera offline", report.problem ?? "Waiting for the first frame.");
  else if (report.camera_moving) showState("Camera moving", "The whole picture is changing, as when the camera moves or rain fills its view.");
  else showState("Live");
  $("fps").textContent = report.process_fps.toFixed(0);
  $("latency").textContent = report.latency_ms ? `${report.latency_ms.toFixed(1)} ms` : "–";
  $("dropped").textContent = report.dropped_frames.toLocaleString();
  $("present").textContent = report.present;
  for (const [gender, count] of Object.entries(report.walkers)) $(gender).textContent = count.toLocaleString();
  showReasons(report.reasons);
  if (scene || !report.online) showTracks(scene?.tracks ?? [], scene?.rotate);
  if (scene && !drawing) {
    drawing = true;
    drawScene(scene).finally(() => (drawing = false));
  }
}

function showCameras(names, chosen) {
  const select = $("cameras");
  if ([...select.options].map((option) => option.value).join() !== names.join()) {
    select.replaceChildren(...names.map((name) => new Option(name, name, false, name === chosen)));
  }
  select.hidden = names.length < 2;
}

function showReasons(reasons) {
  const counted = Object.entries(reasons).filter(([, count]) => count).sort((a, b) => b[1] - a[1]);
  const key = counted.join();
  if ($("reasons").dataset.key === key) return;
  $("reasons").dataset.key = key;
  $("reasons").replaceChildren(...counted.map(([reason, count]) => {
    const [problem, remedy] = advice[reason];
    const item = document.createElement("li");
    const fix = Object.assign(document.createElement("p"), { className: "quiet", textContent: sentence(remedy) });
    item.append(`${count.toLocaleString()} ${problem}`, fix);
    return item;
  }));
}

function showTracks(tracks, rotate) {
  for (const [id, card] of cards) {
    if (!tracks.some((track) => track.id === id)) {
      card.remove();
      cards.delete(id);
    }
  }
  for (const track of tracks) {
    if (!cards.has(track.id)) {
      cards.set(track.id, $("tracks").appendChild($("track").content.firstElementChild.cloneNode(true)));
    }
    fillCard(cards.get(track.id), track, rotate);
  }
  $("nobody").hidden = tracks.length > 0;
}

function fillCard(card, track, rotate) {
  const part = (selector) => card.querySelector(selector);
  const scored = track.p_female !== null;
  card.className = track.gender;
  part(".gender").textContent = track.gender;
  part(".id").textContent = `track ${track.id}`;
  part("img").hidden = !track.energy;
  if (track.energy) part("img").src = track.energy;
  part(".scale").hidden = !scored;
  if (scored) part(".scale i").style.left = `${track.p_female * 100}%`;
  part(".facts").textContent = [
    scored && `p(female) ${track.p_female.toFixed(2)}`,
    `${track.cycles.toFixed(1)} cycles`,
    track.view !== null && `view ${track.view}°`,
    `${track.box[rotate % 180 ? 2 : 3]} px tall`,
  ].filter(Boolean).map((fact) => fact.replaceAll(" ", "\u00a0")).join("\u00a0· ");
  part(".place").textContent = [
    track.distance !== null && `${track.distance.toFixed(1)} m`,
    track.motion,
    ...track.zones.map((zone) => `in ${zone}`),
  ].filter(Boolean).join(" · ");
  // Every track starts as too brief: that is a fault only once it has ended so.
  const words = track.reason === "too_brief" ? ["waiting for good silhouettes"] : advice[track.reason];
  part(".advice").textContent = words ? sentence(words.join(": ")) : "";
}

async function load(url) {
  const image = new Image();
  image.src = url;
  await image.decode();
  return image;
}

async function drawScene({ size: [width, height], pixel_aspect: aspect, rotate, zones, shapes, mask, picture, tracks }) {
  const [silhouettes, photo] = await Promise.all([load(mask), picture && $("picture").checked && load(picture)]);
  $("picture-choice").hidden = !picture;
  $("private").hidden = Boolean(picture);
  [sourceSize, inForce] = [[width, height], shapes];
  $("size").textContent = `${width} × ${height}`;

  const canvas = $("scene");
  const shown = [width * aspect, height];
  const scale = 1280 / Math.max(...shown);
  [canvas.width, canvas.height] = (rotate % 180 ? [...shown].reverse() : shown).map((side) => Math.round(side * scale));
  upright = new DOMMatrix()
    .translate(canvas.width / 2, canvas.height / 2).rotate(rotate).scale(scale * aspect, scale).translate(-width / 2, -height / 2);
  const pen = canvas.getContext("2d");
  pen.fillStyle = colour("screen");
  pen.fillRect(0, 0, canvas.width, canvas.height);
  pen.setTransform(upright);
  if (photo) pen.drawImage(photo, 0, 0, width, height);
  pen.globalCompositeOperation = "screen";
  pen.globalAlpha = photo ? 0.4 : 0.88;
  pen.drawImage(silhouettes, 0, 0, width, height);
  pen.resetTransform();

  // Thirds, to level the camera by.
  pen.globalAlpha = 0.1;
  pen.fillStyle = colour("text");
  for (const third of [1 / 3, 2 / 3]) {
    pen.fillRect(canvas.width * third, 0, 1.5, canvas.height);
    pen.fillRect(0, canvas.height * third, canvas.width, 1.5);
  }
  pen.globalCompositeOperation = "source-over";
  pen.globalAlpha = 1;
  const em = Math.max(20, 12 / shownScale());
  pen.font = `600 ${em}px system-ui, sans-serif`;
  pen.lineWidth = em / 8;
  pen.setLineDash([em / 2, em / 2]);
  for (const [kind, boxes] of Object.entries(zones)) {
    pen.strokeStyle = pen.fillStyle = colour(kind === "watched" ? "good" : "bad");
    for (const box of boxes.map(onCanvas)) {
      pen.strokeRect(...box);
      pen.fillText(kind, box[0] + em / 2, box[1] + em * 1.3);
    }
  }
  pen.setLineDash([]);
  drawShapes(pen, em);
  for (const track of tracks) drawTrack(pen, em, track, onCanvas(track.box));
}

// Screen pixels per canvas pixel.
const shownScale = () => Math.min($("scene").clientWidth / $("scene").width, $("scene").clientHeight / $("scene").height);

function onCanvas([x, y, width, height]) {
  const [a, b] = [{ x, y }, { x: x + width, y: y + height }].map((corner) => upright.transformPoint(corner));
  return [Math.min(a.x, b.x), Math.min(a.y, b.y), Math.abs(a.x - b.x), Math.abs(a.y - b.y)];
}

function drawTrack(pen, em, track, [x, y, width, height]) {
  const label = `${track.id} · ${track.reason === "too_brief" ? "…" : (track.reason?.replace("_", " ") ?? track.gender)}`;
  pen.strokeStyle = pen.fillStyle = colour(track.gender);
  pen.beginPath();
  pen.roundRect(x - 4, y - 4, width + 8, height + 8, 8);
  pen.stroke();
  const tag = pen.measureText(label).width + em;
  const left = Math.max(0, Math.min(x - 5, pen.canvas.width - tag));
  const top = Math.max(0, y - 10 - em * 1.5);
  pen.beginPath();
  pen.roundRect(left, top, tag, em * 1.5, 6);
  pen.fill();
  pen.fillStyle = colour("screen");
  pen.fillText(label, left + em / 2, top + em * 1.1);
}

$("cameras").onchange = () => {
  query.set("camera", $("cameras").value);
  history.replaceState(null, "", `?${query}`);
  showTracks([]);
  forgetDrawing();
  connect();
};
// The source's pixel under the pointer.
function inSource({ offsetX, offsetY, target }) {
  const { x, y } = upright.inverse().transformPoint({
    x: (offsetX - target.clientWidth / 2) / shownScale() + target.width / 2,
    y: (offsetY - target.clientHeight / 2) / shownScale() + target.height / 2,
  });
  const within = (value, most) => Math.min(Math.max(Math.round(value), 0), most);
  return { x: within(x, sourceSize[0]), y: within(y, sourceSize[1]) };
}

$("scene").onpointermove = (move) => {
  const { x, y } = inSource(move);
  $("pointer").textContent = `· x ${x}, y ${y}`;
};
$("scene").onpointerleave = () => ($("pointer").textContent = "");
document.addEventListener("visibilitychange", connect);
connect();
