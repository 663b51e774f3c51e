// Hindi, model-translated.
import type { Reason } from "./reason.js";

export default {
  FACE_SIGNED_OUT: "आपका सेशन खत्म हो गया है। दोबारा साइन इन करें।",
  FACE_SESSION_NOT_FRESH: "फ़ेस साइन-इन सेट करने के लिए, पहले चेहरे के बिना दोबारा साइन इन करें।",
  FACE_IMPERSONATED: "सिर्फ़ खाते का मालिक ही फ़ेस साइन-इन सेट कर सकता है।",
  FACE_ANONYMOUS: "फ़ेस साइन-इन सेट करने के लिए, पहले खाता बनाएँ।",
  FACE_PROOF_REFUSED: "यह कोशिश अब मान्य नहीं है। दोबारा कोशिश करें।",
  FACE_DEVICE_REMOVED: "यह डिवाइस हटा दिया गया है। दूसरे तरीके से साइन इन करें।",
  FACE_DEVICE_UNKNOWN: "वह डिवाइस आपके खाते में नहीं है।",
  FACE_TOO_RECENT: "अभी-अभी सेट किए गए चेहरे से फ़िलहाल पुष्टि नहीं हो सकती। {when} दोबारा कोशिश करें।",
  FACE_TWO_FACTOR: "इस खाते में दो चरणों में पुष्टि चालू है। दूसरे तरीके से साइन इन करें।",
  FACE_EMAIL_NOT_VERIFIED: "पहले अपने ईमेल पते की पुष्टि करें।",
  FACE_NOT_ALLOWED: "इस खाते से अभी साइन इन नहीं हो सकता।",
  FACE_UNAVAILABLE: "फ़ेस सेवा अभी उपलब्ध नहीं है। बाद में कोशिश करें।",
  RATE_LIMITED: "बहुत ज़्यादा कोशिशें। एक मिनट रुकें, फिर दोबारा कोशिश करें।",
} satisfies Record<Reason, string>;
