// Japanese, model-translated.
import type { Reason } from "./reason.js";

export default {
  FACE_SIGNED_OUT: "セッションが終了しました。もう一度ログインしてください。",
  FACE_SESSION_NOT_FRESH: "顔ログインを設定するには、まず顔以外の方法でログインし直してください。",
  FACE_IMPERSONATED: "顔ログインを設定できるのは、アカウントの所有者だけです。",
  FACE_ANONYMOUS: "顔ログインを設定するには、まずアカウントを作成してください。",
  FACE_PROOF_REFUSED: "この試行は無効になりました。もう一度お試しください。",
  FACE_DEVICE_REMOVED: "この端末は削除されました。別の方法でログインしてください。",
  FACE_DEVICE_UNKNOWN: "その端末はアカウントに登録されていません。",
  FACE_TOO_RECENT: "設定したばかりの顔では、まだ承認できません。{when}にもう一度お試しください。",
  FACE_TWO_FACTOR: "このアカウントは2段階認証を使用しています。別の方法でログインしてください。",
  FACE_EMAIL_NOT_VERIFIED: "先にメールアドレスを確認してください。",
  FACE_NOT_ALLOWED: "現在、このアカウントではログインできません。",
  FACE_UNAVAILABLE: "現在、顔認証サービスを利用できません。後でもう一度お試しください。",
  RATE_LIMITED: "試行回数が多すぎます。1分待ってから、もう一度お試しください。",
} satisfies Record<Reason, string>;
