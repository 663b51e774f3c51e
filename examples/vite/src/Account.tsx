import { FaceDevices, FaceLogin } from "faceveil/react";
import { useActionState, useState } from "react";
import { auth, problemOf, type Session } from "./backend.ts";
import type { KeysProps } from "./keys.tsx";
import { Payments } from "./Payments.tsx";
import { Problem } from "./Problem.tsx";

export function Account({ user, session, keys, choice }: Session & KeysProps) {
  const [problem, signOut, waiting] = useActionState(() => problemOf(auth.signOut()), undefined);
  // As keys, these clear a result that a change of devices has made untrue.
  const [enrolments, setEnrolments] = useState(0);
  const [removals, setRemovals] = useState(0);
  return (
    <>
      <form className="who" action={signOut}>
        <p>
          Signed in as <bdi>{user.name || user.email}</bdi>, by {session.faceDevice ? "face" : "password"}.
        </p>
        <button id="sign-out" disabled={waiting}>
          Sign out
        </button>
      </form>
      {problem && !waiting && <Problem>{`You may still be signed in. ${problem}`}</Problem>}
      <div className="columns">
        <section>
          <h2>Face sign-in</h2>
          {choice}
          {session.faceDevice ? (
            <p>To set up another face or device, sign in with your password.</p>
          ) : (
            <FaceLogin
              id="enroll"
              key={removals}
              {...auth.face.enroll()}
              keys={keys}
              onEnrolled={() => setEnrolments(enrolments + 1)}
            >
              I agree that a protected template of my face is kept until I remove this device.
            </FaceLogin>
          )}
          <FaceDevices
            {...auth.face.devices(user)}
            onRemoved={({ current, device }) => (current || device.passkey) && setRemovals(removals + 1)}
          />
        </section>
        <Payments user={user} keys={keys} enrolments={enrolments} />
      </div>
    </>
  );
}
