// The item's recording. A clip loops, and its controls lie below it, so that they hide no face.
// Frames rest this long on the last one, which shows where the loop ends.
const END_SECONDS = 0.5;
// What is shown: { count(), at(), seek(frame), paused(), play(), pause() }, or a part of it.
let clip = null;
const speed = () => Number(byId("speed").value);

function showFailure({ target }) {
  if (target.isConnected) byId("no-media").hidden = false;
}

function recording(tag, { urls, rate }) {
  const node = element(tag, { src: urls[0], preload: "auto", onerror: showFailure });
  const playing = { node, paused: () => node.paused, play: () => node.play().catch(() => {}), pause: () => node.pause() };
  if (tag === "audio") {
    node.controls = true;
    return playing;
  }
  Object.assign(node, { loop: true, playsInline: true, playbackRate: speed() });
  // A browser that lacks the picture's codec plays the sound, and reports no error.
  node.onloadeddata = (event) => {
    if (node.videoWidth) return;
    showFailure(event);
    node.hidden = true;
  };
  const count = () => (Number.isFinite(node.duration) ? Math.max(Math.round(node.duration * rate), 1) : 0);
  return {
    ...playing,
    count,
    at: () => Math.max(Math.min(Math.floor(node.currentTime * rate), count() - 1), 0),
    // The middle of a frame is safe from rounding.
    seek: (frame) => (node.currentTime = (frame + 0.5) / rate),
  };
}

function frames({ urls, rate }) {
  const node = element("canvas", { role: "img", ariaLabel: "The item's clip" });
  const images = urls.map((src) => element("img", { src }));
  images[0].onload = () => Object.assign(node, { width: images[0].naturalWidth, height: images[0].naturalHeight });
  let position = 0;
  let paused = false;
  const at = () => Math.min(Math.floor(position), urls.length - 1);
  return {
    node,
    count: () => urls.length,
    at,
    seek: (frame) => (position = frame),
    paused: () => paused,
    play: () => (paused = false),
    pause: () => (paused = true),
    advance(seconds) {
      if (!paused) position += seconds * rate * (position < urls.length ? speed() : 1);
      if (position >= urls.length + END_SECONDS * rate) position = 0;
      if (images[at()].naturalWidth) node.getContext("2d").drawImage(images[at()], 0, 0, node.width, node.height);
    },
  };
}

function showClip(data) {
  if (data?.kind === "image") clip = { node: element("img", { src: data.urls[0], alt: "The item's picture", onerror: showFailure }) };
  else if (data?.kind === "frames") clip = frames(data);
  else clip = data ? recording(data.kind, data) : null;
  byId("no-media").hidden = true;
  byId("controls").hidden = !clip?.seek;
  byId("media").replaceChildren(...(clip ? [clip.node] : []));
}

function togglePlay() {
  if (clip?.paused?.()) clip.play();
  else clip?.pause?.();
}

function showFrame(frame) {
  clip.pause();
  if (clip.count()) clip.seek((frame + clip.count()) % clip.count());
}

const stepFrame = (by) => clip?.seek && showFrame(clip.at() + by);

function animate(now, before = now) {
  requestAnimationFrame((next) => animate(next, now));
  if (!clip?.seek) return;
  clip.advance?.(Math.min(now - before, 100) / 1000);
  const texts = { play: clip.paused() ? "Play" : "Pause", frame: clip.count() ? `${clip.at() + 1} / ${clip.count()}` : "" };
  for (const [id, text] of Object.entries(texts)) if (byId(id).textContent !== text) byId(id).textContent = text;
  Object.assign(byId("seek"), { max: Math.max(clip.count() - 1, 0), value: clip.at() });
}

byId("play").onclick = togglePlay;
byId("media").onclick = () => clip?.seek && togglePlay();
byId("frame-back").onclick = () => stepFrame(-1);
byId("frame-on").onclick = () => stepFrame(1);
byId("seek").oninput = (event) => showFrame(Number(event.target.value));
byId("speed").onchange = () => (clip.node.playbackRate = speed());
requestAnimationFrame(animate);
