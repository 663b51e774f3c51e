import { FaceLogin } from "faceveil/react";
import { useState } from "react";
import { auth, type Session, timedFetch } from "./backend.ts";
import { History } from "./History.tsx";
import type { Keys } from "./keys.tsx";
import { AMOUNT_RULE, describePayment, parseCents } from "./money.ts";

const STRINGS = { "not_enrolled.help": "Set up face sign-in first." };

export function Payments({ user, keys, enrolments }: { user: Session["user"]; keys: Keys; enrolments: number }) {
  const [amount, setAmount] = useState("25");
  const [paying, setPaying] = useState(false);
  const [tries, setTries] = useState(0);
  const cents = parseCents(amount);

  async function pay({ token, nonce }: { token: string; nonce: string }) {
    setPaying(true);
    try {
      const response = await timedFetch("/api/payments", {
        method: "POST",
        headers: { "Content-Type": "application/json" },
        body: JSON.stringify({ amount, token, nonce }),
      });
      // The element shows this reason. After any other error, it says that the outcome is unknown.
      if (!response.ok) throw new Error((await response.json()).message);
    } finally {
      setPaying(false);
      setTries((count) => count + 1);
    }
  }

  return (
    <section>
      <h2>Make a payment</h2>
      <label>
        Amount in euros
        <input
          id="amount"
          inputMode="decimal"
          autoComplete="off"
          value={amount}
          readOnly={paying}
          aria-invalid={!cents}
          aria-describedby="amount-rule"
          onChange={({ target }) => setAmount(target.value)}
        />
      </label>
      <p id="amount-rule" aria-live="polite">
        {!cents && AMOUNT_RULE}
      </p>
      {/* With the key, a new amount or face ends a capture and clears its result. */}
      {cents && (
        <FaceLogin
          id="pay"
          key={`${cents} ${enrolments}`}
          strings={STRINGS}
          {...auth.face.confirm(user)}
          keys={keys}
          action={describePayment(cents)}
          onToken={pay}
        />
      )}
      <History key={tries} />
    </section>
  );
}
