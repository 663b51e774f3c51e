// Indonesian, model-translated.
import type { Reason } from "./reason.js";

export default {
  FACE_SIGNED_OUT: "Sesi Anda telah berakhir. Masuk lagi.",
  FACE_SESSION_NOT_FRESH: "Untuk menyiapkan masuk dengan wajah, masuk lagi terlebih dahulu tanpa wajah Anda.",
  FACE_IMPERSONATED: "Hanya pemilik akun yang dapat menyiapkan masuk dengan wajah.",
  FACE_ANONYMOUS: "Untuk menyiapkan masuk dengan wajah, buat akun terlebih dahulu.",
  FACE_PROOF_REFUSED: "Percobaan itu sudah tidak berlaku. Coba lagi.",
  FACE_DEVICE_REMOVED: "Perangkat ini telah dihapus. Masuk dengan cara lain.",
  FACE_DEVICE_UNKNOWN: "Perangkat itu tidak ada di akun Anda.",
  FACE_TOO_RECENT: "Wajah yang baru disiapkan belum dapat mengonfirmasi apa pun. Coba lagi {when}.",
  FACE_TWO_FACTOR: "Akun ini menggunakan verifikasi dua langkah. Masuk dengan cara lain.",
  FACE_EMAIL_NOT_VERIFIED: "Verifikasi alamat email Anda terlebih dahulu.",
  FACE_NOT_ALLOWED: "Akun ini tidak dapat masuk saat ini.",
  FACE_UNAVAILABLE: "Layanan wajah tidak tersedia saat ini. Coba lagi nanti.",
  RATE_LIMITED: "Terlalu banyak percobaan. Tunggu satu menit, lalu coba lagi.",
} satisfies Record<Reason, string>;
