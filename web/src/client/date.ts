/**
 * One form for a passkey's name and for the device list, so that a person can match the two.
 * Making the function costs far more than calling it. It keeps the time zone in which it was made.
 */
export function dateFormatter(locale: string): (time: number) => string {
  const format = new Intl.DateTimeFormat(locale, { dateStyle: "medium", timeStyle: "short" });
  return (time) => {
    const date = new Date(time);
    // An application's list may lack a date, and `format` would throw.
    return Number.isNaN(date.getTime()) ? String(date) : format.format(date);
  };
}

export const formatDate = (time: number, locale: string): string => dateFormatter(locale)(time);
