<script setup>
import { onMounted, ref } from "vue";

const user = "ada";
const mode = ref("enroll");
const amount = ref(40);
const log = ref([]);

// The first element is rendered before it is defined, and the others afterwards.
const defined = ref(false);
onMounted(() => import("faceveil/element").then(() => (defined.value = true)));

async function post(route, body, signal) {
  const response = await fetch(`/app/${route}`, { method: "POST", body: JSON.stringify({ user, ...body }), signal });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

const getGrant = ({ signal }) => post("grant", {}, signal);
const getNonce = ({ action, signal }) => post("nonce", { action }, signal);
const getDevices = ({ signal }) => post("devices", {}, signal);
const removeDevice = (id, { signal }) => post("remove", { id }, signal);
async function onToken({ token, nonce, signal }) {
  log.value.push(`verified ${(await post("verify", { token, nonce }, signal)).join(" ")}`.trim());
}

// A made-up face, with the drawn camera that the test brings.
const embedder = {
  model: "sface",
  sameFaceCosine: 0.9,
  load: async () => {},
  detect: (frame) => window.stage.drawnEmbedder.detect(frame),
  embed: (frame) => window.stage.drawnEmbedder.embed(frame),
};
</script>

<template>
  <face-login
    server="/api"
    assets="faceveil/"
    :mode="mode"
    :user="user"
    :action="mode === 'confirm' ? `Pay ${amount}` : undefined"
    :embedder.prop="embedder"
    :liveness.prop="false"
    :getGrant.prop="getGrant"
    :getNonce.prop="getNonce"
    :onToken.prop="onToken"
    @enrolled="
      log.push('enrolled');
      mode = 'sign-in';
    "
    @signed-in="
      log.push('signed in');
      mode = 'confirm';
    "
    @confirmed="log.push('confirmed')"
    @error="log.push($event.detail.reason ?? $event.detail.message)"
  />
  <face-devices
    v-if="defined"
    server="/api"
    :user="user"
    :getDevices="getDevices"
    :removeDevice="removeDevice"
    @removed="log.push('removed')"
  />
  <face-login
    v-if="defined"
    id="without-prop"
    server="/api"
    :getNonce="getNonce"
    :onToken="onToken"
    @error="log.push($event.detail.message)"
  />
  <p id="log">{{ log.join(", ") }}</p>
</template>
