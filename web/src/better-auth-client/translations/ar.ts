// Arabic, model-translated.
import type { Reason } from "./reason.js";

export default {
  FACE_SIGNED_OUT: "انتهت جلستك. سجّل الدخول مرة أخرى.",
  FACE_SESSION_NOT_FRESH: "لإعداد الدخول بالوجه، سجّل الدخول أولًا من جديد دون استخدام وجهك.",
  FACE_IMPERSONATED: "لا يمكن إعداد الدخول بالوجه إلا لصاحب الحساب.",
  FACE_ANONYMOUS: "لإعداد الدخول بالوجه، أنشئ حسابًا أولًا.",
  FACE_PROOF_REFUSED: "لم تعد هذه المحاولة صالحة. أعد المحاولة.",
  FACE_DEVICE_REMOVED: "تمت إزالة هذا الجهاز. سجّل الدخول بطريقة أخرى.",
  FACE_DEVICE_UNKNOWN: "هذا الجهاز ليس في حسابك.",
  FACE_TOO_RECENT: "لا يمكن التأكيد بعد بوجه أُعدّ للتو. أعد المحاولة {when}.",
  FACE_TWO_FACTOR: "يستخدم هذا الحساب التحقق بخطوتين. سجّل الدخول بطريقة أخرى.",
  FACE_EMAIL_NOT_VERIFIED: "أكّد عنوان بريدك الإلكتروني أولًا.",
  FACE_NOT_ALLOWED: "لا يمكن تسجيل الدخول إلى هذا الحساب الآن.",
  FACE_UNAVAILABLE: "خدمة الوجه غير متاحة الآن. أعد المحاولة لاحقًا.",
  RATE_LIMITED: "محاولات كثيرة جدًا. انتظر دقيقة، ثم أعد المحاولة.",
} satisfies Record<Reason, string>;
