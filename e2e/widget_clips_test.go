package e2e

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/manual"
	"github.com/faceveil/faceveil/e2e/realdata"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/server"
)

const clipPeople, printsPerHold = 10, 20

// clipWidget is the element with the real model and `headTurn`, before Chromium's fake webcam.
type clipWidget struct {
	widgetPage
	site   *widgetSite
	webcam string
}

func openClipWidget(tb testing.TB) clipWidget {
	tb.Helper()
	webtest.NeedWeights(tb)
	w := clipWidget{tb: tb, webcam: filepath.Join(tb.TempDir(), "webcam.y4m")}
	w.play("person01-a")
	w.site = startWidgetSite(tb)
	w.widgetPage = openWidgetPage(tb, chromium.Start(tb, chromium.Webcam(w.webcam)), w.site.URL)
	w.exec("await stage.mount({ ...(await stage.watched()), timeout: 90 })")
	return w
}

// play changes the clip. Chromium opens the file anew whenever the camera starts.
func (w clipWidget) play(clip string, options ...string) {
	w.tb.Helper()
	next := w.webcam + ".next.y4m"
	input := []string{"-v", "error", "-i", realdata.Path(w.tb, "webcam/"+clip+".mp4"), "-pix_fmt", "yuv420p"}
	webtest.Run(w.tb, ".", "ffmpeg", slices.Concat(input, options, []string{next})...)
	require.NoError(w.tb, os.Rename(next, w.webcam))
}

func clipPerson(i int) string { return fmt.Sprintf("person%02d", i+1) }

func TestWidgetRealPeople(t *testing.T) {
	t.Parallel()
	w := openClipWidget(t)
	samples := make([][][]float32, clipPeople)
	for i := range clipPeople {
		w.play(clipPerson(i) + "-a")
		w.enroll(clipPerson(i))
		w.play(clipPerson(i) + "-b")
		require.Equal(t, "signed_in", w.signIn(clipPerson(i)), clipPerson(i))
		samples[i] = widgetValue[[][]float32](w.widgetPage, "stage.seen.samples")
	}

	assert.Equal(t, 2*clipPeople, assertOnlyProtocol(t, w.Requests(), w.site.URL))
	assertNoSecrets(t, w.Requests(), transformKeys(w.Page), slices.Concat(samples...))

	w.exec(`window.client = (await import("/sdk/client/index.js")).createClient({ server: "/api" })`)
	for offset := 1; offset < clipPeople; offset++ {
		w.site.skipWait()
		for i := range clipPeople {
			victim := clipPerson((i + offset) % clipPeople)
			code := chromium.Call[string](w.Page, `(user, embeddings) =>
				client.signIn({ user, nonce: "n", embeddings }).then(() => "signed in", (error) => error.code)`, victim, samples[i])
			assert.Equal(t, "no_match", code, "%s as %s", clipPerson(i), victim)
		}
	}
	manual.Says(t, "evaluation.md", "| %[1]d of %[1]d | 0 of %d |", clipPeople, clipPeople*(clipPeople-1))
}

func TestWidgetRealTurnWithTheOlderModel(t *testing.T) {
	t.Parallel()
	w := clipWidget{tb: t, webcam: filepath.Join(t.TempDir(), "webcam.y4m"), site: startWidgetPages(t)}
	w.play("continuous-turn")
	w.site.startAPI(server.Config{Policies: servertest.Builtin(t, "face-api")})
	w.widgetPage = openWidgetPage(t, chromium.Start(t, chromium.Webcam(w.webcam)), w.site.URL)
	w.exec("await stage.mount({ timeout: 90, liveness: await stage.headTurn() })")
	w.enroll("ada")
	assert.Equal(t, "signed_in", w.signIn("ada"))
	assert.Contains(t, w.site.credentialOf(t, "ada").Profile, "face-api/", "the policy asks for it by name")
	for _, request := range w.Requests() {
		assert.NotRegexp(t, "onnxruntime|sface", request.URL, "the server does not take the new model")
	}
}

func TestWidgetRealTurnAndPhotos(t *testing.T) {
	t.Parallel()
	w := openClipWidget(t)
	w.play("continuous-turn")
	w.enroll("ada")
	assert.Equal(t, "signed_in", w.signIn("ada"))

	w.play("continuous-turn", "-r", "2")
	assert.Equal(t, "signed_in", w.signIn("ada"), "at two frames a second")

	// The time runs out a whole clip after the turn is asked for, however long a slow machine took to get there.
	w.exec(`const now = performance.now.bind(performance);
		let end;
		performance.now = () => now() + (now() > end ? 1e9 : 0);
		stage.element.addEventListener("status", ({ detail: { state } }) => {
			if (state === "starting") end = undefined;
			if (state === "turn_left") end ??= now() + 6000;
		})`)
	w.play("person01-a", "-frames:v", "1")
	assert.Equal(t, "camera_frozen", w.signIn("ada"), "a still")
	for i := range clipPeople {
		w.play(clipPerson(i) + "-photo")
		assert.Equal(t, "liveness_failed", w.signIn("ada"), "the photo of %s", clipPerson(i))
	}
	assert.Zero(t, w.site.credentialOf(t, "ada").LifetimeFailures)
}

// Sequences that the clips do not hold, fed frame by frame.
func TestWidgetRealSequences(t *testing.T) {
	t.Parallel()
	webtest.NeedWeights(t)
	site := startWidgetSite(t)
	photos := servePhotos(t, site.Mux, "head-poses.tar", "lfw-photos.tar")
	page := openWidgetPage(t, chromium.Start(t), site.URL)
	pose := func(person int, pan string) string {
		return "/photos/poses/" + clipPerson(person%clipPeople) + "-b_pan" + pan + ".jpg"
	}
	attempt := func(frontal string, turned ...string) string {
		return chromium.Call[string](page.Page, "stage.attempt", frontal, turned)
	}

	for i := range clipPeople {
		frontal := pose(i, "+0")
		assert.Equal(t, "passed", attempt(frontal, pose(i, "-45"), pose(i, "+45")), "two frames of %s", clipPerson(i))
		for _, start := range []string{"-15", "+15"} {
			outcome := attempt(pose(i, start), frontal, pose(i, "-45"), pose(i, "+45"))
			assert.NotEqual(t, "refused", outcome, "%s from %s degrees", clipPerson(i), start)
		}
		assert.Equal(t, "refused", attempt(frontal, pose(i, "+30"), pose(i, "+45"), frontal), "one side of %s", clipPerson(i))
		assert.Equal(t, "refused", attempt(frontal, pose(i+1, "+30"), pose(i+1, "-30")), "another head for %s", clipPerson(i))
	}

	people, err := os.ReadDir(filepath.Join(photos, "lfw"))
	require.NoError(t, err)
	slices.Reverse(people) // the check's limits were set on the first ones
	angles := []int{30, 40, 50, 60, -30, -40, -50, -60}
	holds := []string{"swung", "tilted", "glossy", "blurred", "bent", "rolled", "creased"}
	for _, hold := range holds {
		var passed []string
		// A photo with several faces, or none that is frontal, never gets as far as the turn.
		for prompted := 0; prompted < printsPerHold; people = people[1:] {
			require.NotEmpty(t, people, "too few prints were asked to turn")
			photo := "/photos/lfw/" + people[0].Name() + "/1.jpg"
			if outcome := chromium.Call[string](page.Page, "stage.printAttempt", photo, hold, angles); outcome != "unprompted" {
				if outcome != "refused" {
					passed = append(passed, photo)
				}
				prompted++
			}
		}
		t.Logf("%s: %d of %d pass %s", hold, len(passed), printsPerHold, passed)
		assert.Empty(t, passed, hold)
	}
	manual.Says(t, "evaluation.md", "0 of %d printed photos, all simulated", len(holds)*printsPerHold)
}
