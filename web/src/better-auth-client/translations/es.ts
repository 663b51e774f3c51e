// Spanish, model-translated.
import type { Reason } from "./reason.js";

export default {
  FACE_SIGNED_OUT: "Tu sesión ha terminado. Inicia sesión de nuevo.",
  FACE_SESSION_NOT_FRESH: "Para configurar el acceso facial, primero vuelve a iniciar sesión sin usar tu cara.",
  FACE_IMPERSONATED: "Solo el titular de la cuenta puede configurar el acceso facial.",
  FACE_ANONYMOUS: "Para configurar el acceso facial, primero crea una cuenta.",
  FACE_PROOF_REFUSED: "Ese intento ya no es válido. Inténtalo de nuevo.",
  FACE_DEVICE_REMOVED: "Este dispositivo se eliminó. Inicia sesión de otra forma.",
  FACE_DEVICE_UNKNOWN: "Ese dispositivo no está en tu cuenta.",
  FACE_TOO_RECENT: "Una cara recién configurada aún no puede confirmar nada. Inténtalo de nuevo {when}.",
  FACE_TWO_FACTOR: "Esta cuenta usa la verificación en dos pasos. Inicia sesión de otra forma.",
  FACE_EMAIL_NOT_VERIFIED: "Primero verifica tu dirección de correo.",
  FACE_NOT_ALLOWED: "Ahora no se puede iniciar sesión con esta cuenta.",
  FACE_UNAVAILABLE: "El servicio facial no está disponible ahora. Inténtalo más tarde.",
  RATE_LIMITED: "Demasiados intentos. Espera un minuto e inténtalo de nuevo.",
} satisfies Record<Reason, string>;
