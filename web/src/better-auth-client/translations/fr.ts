// French, model-translated.
import type { Reason } from "./reason.js";

export default {
  FACE_SIGNED_OUT: "Votre session a pris fin. Reconnectez-vous.",
  FACE_SESSION_NOT_FRESH: "Pour configurer la connexion faciale, reconnectez-vous d’abord sans votre visage.",
  FACE_IMPERSONATED: "Seul le titulaire du compte peut configurer la connexion faciale.",
  FACE_ANONYMOUS: "Pour configurer la connexion faciale, créez d’abord un compte.",
  FACE_PROOF_REFUSED: "Cette tentative n’est plus valable. Réessayez.",
  FACE_DEVICE_REMOVED: "Cet appareil a été retiré. Connectez-vous autrement.",
  FACE_DEVICE_UNKNOWN: "Cet appareil n’est pas associé à votre compte.",
  FACE_TOO_RECENT: "Un visage qui vient d’être configuré ne peut encore rien confirmer. Réessayez {when}.",
  FACE_TWO_FACTOR: "Ce compte utilise la validation en deux étapes. Connectez-vous autrement.",
  FACE_EMAIL_NOT_VERIFIED: "Vérifiez d’abord votre adresse e-mail.",
  FACE_NOT_ALLOWED: "Ce compte ne peut pas se connecter pour le moment.",
  FACE_UNAVAILABLE: "Le service facial est indisponible pour le moment. Réessayez plus tard.",
  RATE_LIMITED: "Trop de tentatives. Patientez une minute, puis réessayez.",
} satisfies Record<Reason, string>;
