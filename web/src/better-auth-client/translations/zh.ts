// Simplified Chinese, model-translated.
import type { Reason } from "./reason.js";

export default {
  FACE_SIGNED_OUT: "会话已结束。请重新登录。",
  FACE_SESSION_NOT_FRESH: "要设置刷脸登录，请先用刷脸以外的方式重新登录。",
  FACE_IMPERSONATED: "只有账号所有者才能设置刷脸登录。",
  FACE_ANONYMOUS: "要设置刷脸登录，请先创建账号。",
  FACE_PROOF_REFUSED: "本次尝试已失效。请重试。",
  FACE_DEVICE_REMOVED: "此设备已被移除。请用其他方式登录。",
  FACE_DEVICE_UNKNOWN: "该设备不在您的账号中。",
  FACE_TOO_RECENT: "刚设置的人脸暂时无法用于确认。请在{when}重试。",
  FACE_TWO_FACTOR: "此账号已启用两步验证。请用其他方式登录。",
  FACE_EMAIL_NOT_VERIFIED: "请先验证您的电子邮件地址。",
  FACE_NOT_ALLOWED: "此账号目前无法登录。",
  FACE_UNAVAILABLE: "刷脸服务目前不可用。请稍后重试。",
  RATE_LIMITED: "尝试次数过多。请等待一分钟后重试。",
} satisfies Record<Reason, string>;
