package e2e

import (
	"fmt"
	"os"
	"testing"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"

	"github.com/faceveil/faceveil/e2e/chromium"
)

const devicesRoot = `document.querySelector("face-devices").shadowRoot`

// deviceList is the <face-devices> of a page, used with a real mouse.
type deviceList struct{ page *chromium.Page }

func (l deviceList) text() string {
	return chromium.Call[string](l.page, `() => `+devicesRoot+`.querySelector("[part=card]").innerText`)
}

func (l deviceList) waitFor(text string) {
	l.page.Wait(fmt.Sprintf(`%s?.querySelector("[part=card]").innerText.includes(%q)`, devicesRoot, text))
}

func (l deviceList) names() []string {
	return chromium.Call[[]string](l.page, `() => [...`+devicesRoot+`.querySelectorAll("[part=name]")].map((name) => name.textContent)`)
}

// focused returns the part that has the focus.
func (l deviceList) focused() string {
	return chromium.Call[string](l.page, `() => `+devicesRoot+`.activeElement?.part.value ?? ""`)
}

type screenPoint struct{ X, Y float64 }

// scrollToMiddle is a JavaScript function that brings an element on the screen, and gives its screenPoint.
const scrollToMiddle = `(element) => {
	element.scrollIntoView({ block: "nearest" });
	const { x, y, width, height } = element.getBoundingClientRect();
	return { X: x + width / 2, Y: y + height / 2 };
}`

// find returns the middle of the nth visible part of that name.
func (l deviceList) find(part string, nth int) screenPoint {
	return chromium.Call[screenPoint](l.page, `(part, nth) => (`+scrollToMiddle+`)(
		[...`+devicesRoot+`.querySelectorAll("[part=" + part + "]")].filter((each) => each.checkVisibility())[nth])`, part, nth)
}

// press clicks on the title first, since the element ignores a click that follows another at once and in its place.
func (l deviceList) press(part string, nth int) {
	clickAt(l.page, l.find("title", 0), 1)
	clickAt(l.page, l.find(part, nth), 1)
}

func (l deviceList) removeFirst() {
	l.press("remove", 0)
	l.press("confirm", 0)
}

// clickAt clicks once. The second half of a double click has the count 2, or 1 on some touch screens.
func clickAt(page *chromium.Page, at screenPoint, count int64) {
	for _, kind := range []input.DispatchMouseEventType{"mousePressed", "mouseReleased"} {
		chromium.Command(page, input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: kind, X: at.X, Y: at.Y, Button: "left", ClickCount: count})
	}
}

// inspectLooks runs axe-core, and checks that nothing is wider than the screen, on a dark phone and a light desktop.
// When FACEVEIL_SCREENSHOTS is set, it also takes the other two pairs, and saves a picture of each.
func inspectLooks(t *testing.T, page *chromium.Page, name string, within ...string) {
	t.Helper()
	type look struct {
		width  int64
		scheme string
	}
	looks := []look{{360, "dark"}, {1200, "light"}}
	if os.Getenv("FACEVEIL_SCREENSHOTS") != "" {
		looks = append([]look{{360, "light"}, {1200, "dark"}}, looks...)
	}
	size := chromium.Call[[2]int64](page, `() => [innerWidth, innerHeight]`)
	for _, look := range looks {
		page.Do(chromedp.EmulateViewport(look.width, size[1]), chromium.ColorScheme(look.scheme))
		page.Wait(`[...document.querySelectorAll("face-login, face-devices")].every(({ shadowRoot }) =>
			!shadowRoot.getAnimations().some((animation) => animation instanceof CSSTransition))`)
		shot := fmt.Sprintf("%s-%d-%s", name, look.width, look.scheme)
		assert.Empty(t, page.Axe(within...), shot)
		assert.Zero(t, chromium.Call[int](page, `() => document.documentElement.scrollWidth - document.documentElement.clientWidth`), shot)
		page.Screenshot(shot)
	}
	page.Do(chromedp.EmulateViewport(size[0], size[1]))
}
