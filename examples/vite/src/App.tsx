import { useEffect, useRef, useState } from "react";
import { Account } from "./Account.tsx";
import { auth, NO_ANSWER } from "./backend.ts";
import { useKeys } from "./keys.tsx";
import { Problem } from "./Problem.tsx";
import { SignIn } from "./SignIn.tsx";

export function App() {
  const { data, error, isPending, refetch } = auth.useSession();
  // isPending comes back whenever the tab regains the focus, and that must not clear the form.
  const [loaded, setLoaded] = useState(false);
  if (!isPending && !loaded) setLoaded(true);
  const [wasSignedIn, setWasSignedIn] = useState(false);
  if (data && !wasSignedIn) setWasSignedIn(true);
  const signedOut = wasSignedIn && !data && !error;

  const keys = useKeys();

  // A new screen starts at its top, for eyes and for screen readers.
  const heading = useRef<HTMLHeadingElement>(null);
  const userId = data?.user.id;
  useEffect(() => {
    heading.current?.focus();
    scrollTo(0, 0);
  }, [userId]);

  return (
    <>
      <h1 ref={heading} tabIndex={-1}>
        Example bank
      </h1>
      {error && <Problem retry={refetch}>{NO_ANSWER}</Problem>}
      <p role="status">{!loaded ? "Loading…" : signedOut && "You’re signed out. Sign in to go on."}</p>
      {data ? <Account key={userId} {...data} {...keys} /> : loaded && <SignIn {...keys} />}
    </>
  );
}
