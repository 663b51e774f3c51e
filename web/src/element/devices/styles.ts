import { SHARED_STYLES } from "../styles.js";

export const STYLES = /* css */ `${SHARED_STYLES}
:host { inline-size: 32rem; }
.card { --success: light-dark(#0e7040, #5fd69a); --problem: light-dark(#a8400a, #ffab70); padding: 1.5rem; text-align: start; }
[tabindex="-1"] { outline: none; }
p { margin: 0; }
.title { font-size: 1.1em; font-weight: 650; }
.headline, .name { font-weight: 600; }
.help { margin-block-start: 0.15rem; font-size: 0.94em; }
.help:empty, .badge:empty { display: none; }

.message { --tone: var(--text); scroll-margin: 1rem; }
.message[data-tone="success"] { --tone: var(--success); }
.message[data-tone="problem"] { --tone: var(--problem); }
.message:not([data-tone="none"]), .confirmation {
  margin-block-start: 0.9rem;
  padding: 0.75rem 1rem;
  border-radius: calc(var(--faceveil-radius, 1.25rem) * 0.6);
  background: color-mix(in srgb, var(--tone) 7%, var(--surface));
}
.message .headline { color: var(--tone); }
.message[data-tone="busy"] { animation: pulse 0.9s ease-in-out infinite alternate; }

ul { margin: 0.4rem 0 -0.9rem; padding: 0; list-style: none; }
li { padding-block: 0.9rem; }
li + li { border-block-start: 1px solid var(--line); }
.summary { display: grid; grid-template-columns: minmax(0, 1fr) auto; align-items: start; gap: 0.1rem 0.75rem; }
.badges { display: flex; flex-wrap: wrap; gap: 0.3rem; margin-block: 0.25rem; }
.badge {
  --tone: var(--success);
  padding: 0.05rem 0.55rem;
  border-radius: 0.7rem;
  background: color-mix(in srgb, var(--tone) 10%, var(--surface));
  color: var(--tone);
  font-size: 0.8em;
  font-weight: 600;
}
.badge.here, .badge.passkey { --tone: var(--accent); }
.badge.problem { --tone: var(--problem); }
.dates { display: grid; grid-column: 1 / -1; color: var(--muted); font-size: 0.85em; }

button { inline-size: auto; font-size: 0.94em; }
.refresh { margin-block-start: 0.6rem; }
.confirmation { --tone: var(--problem); }
.choices { display: flex; flex-wrap: wrap; gap: 0.5rem; margin-block-start: 0.75rem; }
.choices button { flex: 1 1 auto; scroll-margin: 1.5rem; }
.choices button:not([aria-disabled="true"]) { border-color: var(--muted); }
.choices button.danger:not([aria-disabled="true"]) { border-color: transparent; background: var(--problem); color: var(--surface); }

@keyframes pulse { to { background: transparent; } }
@media (forced-colors: active) { .card { --success: CanvasText; --problem: CanvasText; } }
`;
