import { expect, test } from "vitest";
import { dateFormatter } from "./date.js";

test.each(["en", "de", "ar", "ja"])(
  "dates in %s read as the platform's own, and a bad one throws nothing",
  (locale) => {
    const format = dateFormatter(locale);
    for (const time of [0, 1.8e12, "2027-01-02T10:00:00Z", NaN, undefined, 1e20] as number[]) {
      expect(format(time)).toBe(new Date(time).toLocaleString(locale, { dateStyle: "medium", timeStyle: "short" }));
    }
  },
);
