/** One form for a passkey's name and for the device list, so that a person can match the two. */
export function formatDate(time: number, locale: string): string {
  return new Date(time).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" });
}
