import { FaceDevices, FaceLogin, type FaceLoginElement, type FaceLoginProps } from "faceveil/react";
import { type Ref, StrictMode, useEffect, useState } from "react";
import { flushSync } from "react-dom";

type AppProps = Pick<FaceLoginProps, "embedder"> & { loginRef?: Ref<FaceLoginElement> };

async function post(route: string, body: object, signal: AbortSignal) {
  const response = await fetch(`/app/${route}`, {
    method: "POST",
    body: JSON.stringify({ user: "ada", ...body }),
    signal,
  });
  if (!response.ok) throw new Error(await response.text());
  return response.json();
}

/** Every callback is inline, and each status of a ceremony renders the page again. */
function Page({ embedder, loginRef }: AppProps) {
  const [mode, setMode] = useState<FaceLoginProps["mode"]>("enroll");
  const [log, setLog] = useState<string[]>([]);
  const [states, setStates] = useState<string[]>([]);
  const [round, setRound] = useState(0);
  const [hydrated, setHydrated] = useState(false);
  useEffect(() => setHydrated(true), []);
  const note = (line: string) => setLog((lines) => [...lines, line]);
  return (
    <main data-hydrated={hydrated} data-states={states.join(" ")}>
      <FaceLogin
        key={round}
        ref={loginRef}
        className="login"
        server="/api"
        mode={mode}
        user="ada"
        action={mode === "confirm" ? "Pay 40" : undefined}
        timeout={80}
        embedder={embedder}
        liveness={false}
        strings={mode === "enroll" ? { "button.enroll": "Go" } : undefined}
        getGrant={({ signal }) => post("grant", {}, signal)}
        getNonce={({ action, signal }) => post("nonce", { action }, signal)}
        onToken={async ({ token, nonce, action, signal }) => {
          note(`verified ${(await post("verify", { token, nonce }, signal)).join(" ")}`.trim());
          // This unmounts the component before its last event.
          if (action) flushSync(() => setRound(1));
        }}
        onStatus={({ state }) => setStates((before) => [...before, state])}
        onEnrolled={({ credential }) => {
          note(`enrolled ${credential.user}`);
          setMode("sign-in");
        }}
        onSignedIn={() => {
          note(`signed in while in ${mode}`);
          setMode("confirm");
        }}
        onConfirmed={() => note("confirmed")}
        onOtherWay={() => note("other way")}
        onError={({ code }) => note(code)}
      >
        I agree.
      </FaceLogin>
      <FaceDevices
        server="/api"
        user="ada"
        getDevices={({ signal }) => post("devices", {}, signal)}
        removeDevice={(id, { signal }) => post("remove", { id }, signal)}
        onRemoved={({ current }) => note(current ? "removed this device" : "removed another")}
        onError={({ code }) => note(code)}
      />
      <p id="log">{log.join(", ")}</p>
    </main>
  );
}

export const App = (props: AppProps) => (
  <StrictMode>
    <Page {...props} />
  </StrictMode>
);
