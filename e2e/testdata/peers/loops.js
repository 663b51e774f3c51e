// Each library's loop on the webcam. A loop calls `tick` for each frame, with whether it found the face, until that returns false.
const WASM = "/peers/@tensorflow/tfjs-backend-wasm/dist/";

const loops = {
  // Finding the face and its points, which is all that the peers do.
  async faceveil(video, frames, tick) {
    const embedder = (await import("/sdk/camera/index.js")).defaultEmbedder();
    await embedder.load(() => {});
    await repeat(tick, async () => (await embedder.detect(await frames())).length);
  },

  // The whole capture, with the liveness check. A clip follows no prompts, so it is started again and again.
  async capture(video, frames, tick) {
    const { capture, defaultEmbedder } = await import("/sdk/camera/index.js");
    const [embedder, done] = [defaultEmbedder(), new AbortController()];
    await embedder.load(() => {});
    const onStatus = ({ state }) => tick(state !== "no_face") || done.abort();
    while (!done.signal.aborted) {
      indexedDB.deleteDatabase("faceveil-checks");
      await capture({ frames, embedder, samples: 3, onStatus, signal: done.signal }).catch((error) => {
        if (error.code !== "liveness_failed" && !done.signal.aborted) throw error;
      });
    }
  },

  // The faster of its two detectors, with its default settings.
  async "face-api"(video, _, tick) {
    const faceapi = await import("/peers/@vladmandic/face-api/dist/face-api.esm.js");
    faceapi.tf.setWasmPaths(WASM);
    await faceapi.tf.setBackend("wasm");
    for (const net of ["tinyFaceDetector", "faceLandmark68Net"])
      await faceapi.nets[net].load("/peers/@vladmandic/face-api/model");
    const options = new faceapi.TinyFaceDetectorOptions();
    await repeat(tick, async () => (await faceapi.detectAllFaces(video, options).withFaceLandmarks()).length);
  },

  // By default it follows the one face that it found, for up to 2.5 s while the picture changes little.
  human: (video, _, tick) => human(video, tick),
  // As faceveil does, so that a second face is seen at once.
  "human-searching": (video, _, tick) => human(video, tick, { cacheSensitivity: 0 }),
};

/** With all but the detector and the mesh turned off. */
async function human(video, tick, settings) {
  const { Human } = await import("/peers/@vladmandic/human/dist/human.esm.js");
  const off = (...names) => Object.fromEntries(names.map((name) => [name, { enabled: false }]));
  const library = new Human({
    backend: "wasm",
    wasmPath: WASM,
    modelBasePath: "/peers/@vladmandic/human/models/",
    face: off("iris", "emotion", "description"),
    ...off("body", "hand", "gesture", "filter"),
    ...settings,
  });
  await library.load();
  await repeat(tick, async () => (await library.detect(video)).face.length);
}

async function repeat(tick, findFaces) {
  // Without a task between two frames, the video would never move on.
  while (tick((await findFaces()) > 0)) await scheduler.postTask(() => {});
}

/** Runs a loop until it is warm, and then counts its frames for a while. */
export async function measure(name, warmUpMs, spanMs) {
  const { openWebcam } = await import("/sdk/camera/index.js");
  const [video, camera] = [document.body.appendChild(document.createElement("video")), new AbortController()];
  let [first, start, end, frames, found] = [0, 0, 0, 0, 0];
  await loops[name](video, await openWebcam(video, camera.signal), (face) => {
    end = performance.now();
    first ||= end;
    if (start) [frames, found] = [frames + 1, found + Number(face)];
    else if (end - first > warmUpMs) start = end;
    return !start || end - start < spanMs;
  });
  camera.abort();
  return { rate: (1000 * frames) / (end - start), found: found / frames };
}
