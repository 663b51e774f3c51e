// Turkish, model-translated.
import type { Reason } from "./reason.js";

export default {
  FACE_SIGNED_OUT: "Oturumunuz sona erdi. Yeniden giriş yapın.",
  FACE_SESSION_NOT_FRESH: "Yüzle girişi kurmak için önce yüzünüzü kullanmadan yeniden giriş yapın.",
  FACE_IMPERSONATED: "Yüzle girişi yalnızca hesabın sahibi kurabilir.",
  FACE_ANONYMOUS: "Yüzle girişi kurmak için önce bir hesap oluşturun.",
  FACE_PROOF_REFUSED: "Bu deneme artık geçerli değil. Yeniden deneyin.",
  FACE_DEVICE_REMOVED: "Bu cihaz kaldırıldı. Başka bir yolla giriş yapın.",
  FACE_DEVICE_UNKNOWN: "O cihaz hesabınızda yok.",
  FACE_TOO_RECENT: "Yeni kurulan bir yüzle henüz onay verilemez. {when} yeniden deneyin.",
  FACE_TWO_FACTOR: "Bu hesap iki adımlı doğrulama kullanıyor. Başka bir yolla giriş yapın.",
  FACE_EMAIL_NOT_VERIFIED: "Önce e-posta adresinizi doğrulayın.",
  FACE_NOT_ALLOWED: "Bu hesapla şu anda giriş yapılamıyor.",
  FACE_UNAVAILABLE: "Yüz hizmeti şu anda kullanılamıyor. Daha sonra yeniden deneyin.",
  RATE_LIMITED: "Çok fazla deneme. Bir dakika bekleyip yeniden deneyin.",
} satisfies Record<Reason, string>;
