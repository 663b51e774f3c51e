import { FaceLogin } from "faceveil/react";
import { useRef, useState } from "react";
import { auth } from "./backend.ts";
import type { KeysProps } from "./keys.tsx";
import { PasswordForm } from "./PasswordForm.tsx";

export function SignIn({ keys, choice }: KeysProps) {
  const [creating, setCreating] = useState(false);
  const section = useRef<HTMLElement>(null);
  return (
    <div className="columns">
      <section>
        <FaceLogin
          {...auth.face.signIn()}
          keys={keys}
          onOtherWay={() => section.current?.querySelector("input")?.focus()}
        />
        {choice}
      </section>
      <section ref={section}>
        <h2>{creating ? "Create an account" : "Sign in with a password"}</h2>
        <PasswordForm key={String(creating)} creating={creating} />
        <button id="switch" className="link" onClick={({ detail }) => detail > 1 || setCreating(!creating)}>
          {creating ? "I have an account" : "Create an account"}
        </button>
      </section>
    </div>
  );
}
