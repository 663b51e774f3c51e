package e2e

import (
	"crypto/rand"
	"fmt"
	"net/http"
	"slices"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/chromium"
	"github.com/faceveil/faceveil/e2e/pgtest"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/workerd"
	"github.com/faceveil/faceveil/protocol"
	"github.com/faceveil/faceveil/server"
)

// BenchmarkChromiumPasskey is BenchmarkChromiumSignIn with a virtual authenticator, which answers at once.
func BenchmarkChromiumPasskey(b *testing.B) {
	browser := chromium.Start(b)
	for name, options := range map[string]string{"prompted": `{}`, "remembered": `{ remember: true }`, "stored": `{ keys: "device" }`} {
		d := openPasskeyDevice(b, browser, server.Config{})
		d.js(`window.face = newClient(` + options + `)`)
		d.enrollAlice()
		chromium.Call[chromedp.Void](d.Page, `(embedding) => { window.embedding = embedding; }`, passkeyOwner[2])
		b.Run(name, func(b *testing.B) { timeInPage(b, d.Page, `await face.signIn({ nonce: "n", embedding });`) })
	}
}

// BenchmarkPasskeyLookup times POST /v1/passkey among 100,000 rows. The passkeys are revoked, which takes the same queries.
func BenchmarkPasskeyLookup(b *testing.B) {
	native := func(db string) string {
		return servertest.Start(b, server.Config{Store: servertest.OpenStore(b, db)}).URL
	}
	worker := workerd.Start(b, workerd.Options{})
	for name, url := range map[string]string{"sqlite": native(b.TempDir() + "/faceveil.db"), "postgres": native(pgtest.Start(b).URL), "worker": worker.URL} {
		importEndedLine(b, url, 100_000)
		for _, renewals := range []int{0, 10, 100} {
			body := fmt.Sprintf(`{"handle":%q}`, importEndedLine(b, url, renewals))
			b.Run(fmt.Sprintf("%s/%d", name, renewals), func(b *testing.B) {
				for b.Loop() {
					_, reply := askEdge(b, http.MethodPost, url+protocol.PathPasskey, body)
					require.Contains(b, reply, protocol.CodeRevoked)
				}
			})
		}
	}
}

// importEndedLine returns the handle of a new passkey that was renewed so often, and then revoked.
func importEndedLine(b *testing.B, url string, renewals int) string {
	var random [protocol.HandleRandomSize]byte
	_, _ = rand.Read(random[:])
	handle := protocol.NewHandle(random, protocol.Site{}, "")
	rows := make([]protocol.Row, renewals+2)
	for count := range rows {
		grant := fmt.Sprintf("%x%08x", random[:12], count)
		rows[count] = protocol.Row{ID: protocol.CredentialID([]byte(grant)), Grant: grant}
	}
	rows[0].ID, rows[renewals+1].ID = handle.FirstCredential(), rows[renewals+1].Grant
	for batch := range slices.Chunk(rows, protocol.MaxBatchRows) {
		_, err := client.NewAdmin(url, servertest.AdminToken).Import(b.Context(), protocol.ImportRequest{Rows: batch})
		require.NoError(b, err)
	}
	return protocol.Encode(handle[:])
}
