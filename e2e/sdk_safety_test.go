package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/storage"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

func TestSDKSendsNoTemplateThatItCannotEncrypt(t *testing.T) {
	samples := synthetic.New(20, 512).People(1, 2, 0.9)[0]
	app := webtest.Start(t, server.Config{})
	d := openDevice(t, chromium.Start(t), app)
	require.Empty(t, d.enroll("alice", samples[:1]))

	offCurve := protocol.Encode(append([]byte{4}, make([]byte, protocol.PointSize-1)...))
	challenges := make(chan string, 1)
	app.Mux.HandleFunc(protocol.PathChallenge, func(w http.ResponseWriter, _ *http.Request) {
		_ = json.NewEncoder(w).Encode(protocol.ChallengeResponse{Challenge: <-challenges})
	})
	for _, challenge := range []string{"as-from-the-first-release", "challenge." + offCurve} {
		challenges <- challenge
		assert.Equal(t, "bad_response", d.signIn("alice", samples[1]).Code)
	}
	assert.Equal(t, 1, assertOnlyProtocol(t, d.Requests(), app.Origin))
}

func TestSDKCarriesTheLargestTemplate(t *testing.T) {
	samples := synthetic.New(21, 128).People(1, 2, 0.9)[0]
	policy := server.Policy{Model: strings.Repeat("m", 100), Dim: 128, Scheme: "sign:k=524288", MinCosine: 0.5}
	d := openDevice(t, chromium.Start(t), webtest.Start(t, server.Config{Policies: []server.Policy{policy}}))
	require.Empty(t, d.enroll("alice", samples[:1]))
	assert.Empty(t, d.signIn("alice", samples[1]))
}

func TestSDKNeedsNoCurveButP256(t *testing.T) {
	samples := synthetic.New(22, 512).People(1, 2, 0.9)[0]
	d := openDevice(t, chromium.Start(t), webtest.Start(t, server.Config{}))
	chromium.Call[chromedp.Void](d.Page, `() => {
		for (const method of ["generateKey", "importKey", "sign", "deriveBits"]) {
			const original = crypto.subtle[method].bind(crypto.subtle);
			crypto.subtle[method] = (...args) =>
				/"(Ed|X)25519"/.test(JSON.stringify(args)) ? Promise.reject(new DOMException("", "NotSupportedError")) : original(...args);
		}
	}`)
	require.Empty(t, refusalOf(d.Page, `face.preload()`))
	require.Empty(t, d.enroll("alice", samples[:1]))
	assert.Empty(t, d.signIn("alice", samples[1]))
}

func TestSDKChecksStorage(t *testing.T) {
	browser := chromium.Start(t)
	start := func(t *testing.T) device { return openDevice(t, browser, webtest.Start(t, server.Config{})) }
	t.Run("and leaves nothing", func(t *testing.T) {
		d := start(t)
		assert.Empty(t, refusalOf(d.Page, `Promise.all([face.checkStorage(), face.checkStorage()])`))
		assert.Empty(t, chromium.Call[[]any](d.Page, `() => storedRecords()`))
	})
	t.Run("that is full", func(t *testing.T) {
		d := start(t)
		chromium.Command(d.Page, storage.OverrideQuotaForOrigin, storage.OverrideQuotaForOriginParams{Origin: d.app.Origin, QuotaSize: new(1.0)})
		assert.Equal(t, "storage_unavailable", refusalOf(d.Page, `face.checkStorage()`).Code)
	})
	for name, put := range map[string]string{
		"that refuses keys": `throw new DOMException("", "DataCloneError")`,
		"that loses keys":   `return put.call(this, { ...record, signingKey: null })`,
	} {
		t.Run(name, func(t *testing.T) {
			d := start(t)
			chromium.Call[chromedp.Void](d.Page, `() => {
				const { put } = IDBObjectStore.prototype;
				IDBObjectStore.prototype.put = function (record) { `+put+`; };
			}`)
			assert.Equal(t, "storage_unavailable", refusalOf(d.Page, `face.checkStorage()`).Code)
			assert.Empty(t, refusalOf(d.Page, `face.credentials()`), "reading needs no room")
		})
	}
	t.Run("and asks to keep it, without waiting for the answer", func(t *testing.T) {
		d := start(t)
		chromium.Call[chromedp.Void](d.Page, `() => { window.asked = 0; navigator.storage.persist = () => new Promise(() => asked++); }`)
		face := synthetic.New(23, 512).Stranger()
		require.Empty(t, d.enroll("alice", [][]float32{face}))
		require.Empty(t, d.signIn("alice", face))
		assert.Equal(t, 1, chromium.Call[int](d.Page, `() => asked`))
	})
}

func TestSDKRefusesWhatWouldAdmitOthers(t *testing.T) {
	browser := chromium.Start(t)
	t.Run("two people", func(t *testing.T) {
		people := synthetic.New(24, 512).People(2, 2, 0.8)
		d := openDevice(t, browser, webtest.Start(t, server.Config{}))
		grant := d.app.NewGrant(t, "alice")
		refused := d.enrollWith(grant, [][]float32{people[0][0], people[1][0], people[0][1]})
		assert.Equal(t, "invalid_embedding", refused.Code)
		assert.Contains(t, refused.Message, "rows 1, 3 and row 2")
		assert.Empty(t, d.enrollWith(grant, people[0]), "the grant is unspent")
	})
	t.Run("two people in a renewal", func(t *testing.T) {
		u := startUpgraded(t, browser, upgrades["scheme"])
		renews := func(embeddings ...[]float32) bool {
			return chromium.Call[bool](u.Page, `async (embeddings) => (await face.signIn({ embeddings })).renewed`, embeddings)
		}
		assert.False(t, renews(aliceBy["old"][0], aliceBy["old"][1], synthetic.New(25, 128).Stranger()))
		assert.True(t, renews(aliceBy["old"]...))
	})
	t.Run("the bytes of floats", func(t *testing.T) {
		d := openDevice(t, browser, webtest.Start(t, server.Config{}))
		require.Empty(t, d.enroll("alice", [][]float32{synthetic.New(26, 512).Stranger()}))
		chromium.Call[chromedp.Void](d.Page, `(floats) => { window.bytes = new Uint8Array(new Float32Array(floats).buffer); }`, synthetic.New(27, 128).Stranger())
		for _, form := range []string{"bytes", "new Int8Array(bytes.buffer)", "Array.from(bytes)", "JSON.parse(JSON.stringify(bytes))"} {
			for _, call := range []string{
				fmt.Sprintf(`face.enroll({ grant: %q, embeddings: [%s] })`, d.app.NewGrant(t, "bob"), form),
				fmt.Sprintf(`face.signIn({ embedding: %s })`, form),
				fmt.Sprintf(`(await sdk.createProtector({ key: sdk.generateKey(), profile: "test/512/sign" })).protect(%s)`, form),
			} {
				refused := refusalOf(d.Page, call)
				assert.Equal(t, "invalid_embedding", refused.Code, call)
				assert.Contains(t, refused.Message, "raw bytes", call)
			}
		}
		assert.Zero(t, d.onServer()[0].Failures)
	})
}

func TestSDKDemoDrawsTheTemplateAndRefusesTwoPeople(t *testing.T) {
	command := filepath.Join(t.TempDir(), "faceveil")
	webtest.Run(t, webtest.Root(t), "go", "build", "-o", command, "./cmd/faceveil")
	page := openDemo(t, command, webtest.Site(t))
	page.press(`label:has([value="file"])`)
	people := synthetic.New(28, 512).People(2, 3, 0.8)
	choose := func(rows ...[]float32) {
		chromium.Call[chromedp.Void](page.Page, `(rows) => {
			const transfer = new DataTransfer();
			transfer.items.add(new File([JSON.stringify(rows)], "rows.json"));
			document.querySelector("#file").files = transfer.files;
		}`, rows)
	}
	choose(people[0][0], people[1][0])
	assert.Contains(t, page.press("#enroll"), "row 1 and row 2")

	choose(people[0][0])
	require.Contains(t, page.press("#enroll"), "Enrolled")
	choose(people[0][1])
	require.Contains(t, page.press("#sign-in"), "Signed in")
	// Two ciphertexts would agree in half their bits.
	assert.Greater(t, chromium.Call[float64](page.Page, `() => {
		const [a, b] = [...document.querySelectorAll("#template canvas")].map((c) => c.getContext("2d").getImageData(0, 0, c.width, c.height).data);
		const differing = a.filter((alpha, i) => i % 4 === 3 && alpha !== b[i]).length;
		return differing > 0 ? 1 - differing / (a.length / 4) : 0;
	}`), 0.7)
	assert.Equal(t, 2, assertOnlyProtocol(t, page.Requests()[1:], page.origin))
}
