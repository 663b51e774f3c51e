// Brazilian Portuguese, model-translated.
import type { Reason } from "./reason.js";

export default {
  FACE_SIGNED_OUT: "Sua sessão terminou. Entre de novo.",
  FACE_SESSION_NOT_FRESH: "Para configurar o acesso facial, primeiro entre de novo sem usar o rosto.",
  FACE_IMPERSONATED: "Só o titular da conta pode configurar o acesso facial.",
  FACE_ANONYMOUS: "Para configurar o acesso facial, primeiro crie uma conta.",
  FACE_PROOF_REFUSED: "Essa tentativa não é mais válida. Tente de novo.",
  FACE_DEVICE_REMOVED: "Este dispositivo foi removido. Entre de outra forma.",
  FACE_DEVICE_UNKNOWN: "Esse dispositivo não está na sua conta.",
  FACE_TOO_RECENT: "Um rosto recém-configurado ainda não pode confirmar nada. Tente de novo {when}.",
  FACE_TWO_FACTOR: "Esta conta usa a verificação em duas etapas. Entre de outra forma.",
  FACE_EMAIL_NOT_VERIFIED: "Primeiro confirme seu endereço de e-mail.",
  FACE_NOT_ALLOWED: "Não é possível entrar com esta conta agora.",
  FACE_UNAVAILABLE: "O serviço facial não está disponível agora. Tente mais tarde.",
  RATE_LIMITED: "Muitas tentativas. Espere um minuto e tente de novo.",
} satisfies Record<Reason, string>;
