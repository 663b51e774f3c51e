// German, model-translated.
import type { Reason } from "./reason.js";

export default {
  FACE_SIGNED_OUT: "Ihre Sitzung ist beendet. Melden Sie sich erneut an.",
  FACE_SESSION_NOT_FRESH: "Um die Gesichtsanmeldung einzurichten, melden Sie sich zuerst erneut ohne Ihr Gesicht an.",
  FACE_IMPERSONATED: "Nur wem das Konto gehört, kann die Gesichtsanmeldung einrichten.",
  FACE_ANONYMOUS: "Um die Gesichtsanmeldung einzurichten, erstellen Sie zuerst ein Konto.",
  FACE_PROOF_REFUSED: "Dieser Versuch ist nicht mehr gültig. Versuchen Sie es erneut.",
  FACE_DEVICE_REMOVED: "Dieses Gerät wurde entfernt. Melden Sie sich anders an.",
  FACE_DEVICE_UNKNOWN: "Dieses Gerät gehört nicht zu Ihrem Konto.",
  FACE_TOO_RECENT: "Ein gerade eingerichtetes Gesicht kann noch nichts bestätigen. Versuchen Sie es {when} erneut.",
  FACE_TWO_FACTOR: "Dieses Konto nutzt die Bestätigung in zwei Schritten. Melden Sie sich anders an.",
  FACE_EMAIL_NOT_VERIFIED: "Bestätigen Sie zuerst Ihre E-Mail-Adresse.",
  FACE_NOT_ALLOWED: "Mit diesem Konto ist zurzeit keine Anmeldung möglich.",
  FACE_UNAVAILABLE: "Der Gesichtsdienst ist zurzeit nicht verfügbar. Versuchen Sie es später erneut.",
  RATE_LIMITED: "Zu viele Versuche. Warten Sie eine Minute und versuchen Sie es dann erneut.",
} satisfies Record<Reason, string>;
