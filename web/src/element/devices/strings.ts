/** `{name}` is a device's label, and `{date}` a time in the page's language. */
export const DEFAULT_DEVICE_STRINGS = {
  title: "Devices with face sign-in",
  loading: "Loading your devices",
  empty: "No devices yet",
  "empty.help": "A device shows here once you set up face sign-in on it.",
  unnamed: "Unnamed device",
  this_device: "This device",
  passkey: "Passkey",
  synced_passkey: "Synced passkey",
  enrolled: "Added {date}",
  used: "Last used {date}",
  unused: "Not used yet",
  "status.active": "Active",
  "status.waiting": "Paused after failed tries",
  "status.disabled": "Locked",
  "status.retired": "Needs setting up again",
  confirm: "Remove {name}?",
  "confirm.help": "Face sign-in will stop working on that device.",
  "confirm.this_device":
    "Face sign-in will stop working in this browser. Make sure that you have another way to sign in.",
  "confirm.passkey":
    "Face sign-in will stop working on every device that uses this passkey. Make sure that you have another way to sign in.",
  removing: "Removing {name}",
  removed: "Removed {name}",
  refused: "Couldn’t remove {name}",
  unknown: "We can’t tell whether {name} was removed",
  "unknown.help": "No answer came. Refresh the list to find out.",
  still_listed: "{name} is still on the list",
  "still_listed.help": "Refresh the list, or try to remove it again.",
  list_failed: "Your devices didn’t load",
  list_stale: "This list may be out of date",
  no_answer: "The site didn’t answer as it should. Try again in a moment.",
  "button.remove": "Remove",
  "button.keep": "Keep",
  "button.refresh": "Refresh",
  "label.remove": "Remove {name}",
};

export type DeviceStringKey = keyof typeof DEFAULT_DEVICE_STRINGS;

/** Replacements for the strings of `<face-devices>`. */
export type DeviceStrings = Partial<Record<DeviceStringKey, string>>;
