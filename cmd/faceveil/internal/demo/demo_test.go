package demo_test

import (
	"cmp"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/cmd/faceveil/internal/demo"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/server"
)

const origin = "http://localhost:8080"

type app struct {
	*servertest.Server
	handler http.Handler
}

func start(t *testing.T) app {
	folder := t.TempDir()
	require.NoError(t, os.CopyFS(folder, fstest.MapFS{
		"demo/index.html":           {Data: []byte("<!doctype html>")},
		"faceveil/faceveil.wasm":    {Data: []byte("plain")},
		"faceveil/faceveil.wasm.br": {Data: []byte("br")},
		"faceveil/faceveil.wasm.gz": {Data: []byte("gzip")},
		"faceveil/camera-ABC.js":    {},
		"faceveil/model-1.bin":      {},
	}))
	site, err := demo.LoadSite(folder)
	require.NoError(t, err)
	s := servertest.Start(t, server.Config{Origins: []string{origin}})
	return app{s, demo.New(demo.Config{Site: site, API: s, URL: s.URL, Admin: s.Admin})}
}

// send posts the body, if there is one. The headers are names and values in turn.
func (a app) send(url, body string, headers ...string) *httptest.ResponseRecorder {
	request := httptest.NewRequest(http.MethodGet, url, strings.NewReader(body))
	request.RemoteAddr = "127.0.0.1:1"
	if body != "" {
		request.Method = http.MethodPost
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response := httptest.NewRecorder()
	a.handler.ServeHTTP(response, request)
	return response
}

func TestAssetsAreCompressedAndCached(t *testing.T) {
	a := start(t)
	etags := map[string]bool{}
	for accepted, want := range map[string]string{
		"gzip, deflate, br, zstd": "br", "BR;q=0.5": "br", "gzip": "gzip", "br;q=0, gzip": "gzip", "br;q=x, zstd": "", "": "",
	} {
		reply := a.send(origin+"/faceveil/faceveil.wasm?v=1", "", "Accept-Encoding", accepted)
		assert.Equal(t, cmp.Or(want, "plain"), reply.Body.String(), accepted)
		assert.Equal(t, want, reply.Header().Get("Content-Encoding"), accepted)
		assert.Equal(t, "application/wasm", reply.Header().Get("Content-Type"))
		assert.Equal(t, "Accept-Encoding", reply.Header().Get("Vary"))
		etags[reply.Header().Get("ETag")] = true
	}
	assert.Len(t, etags, 3)
	for _, name := range []string{"faceveil.wasm?v=1", "camera-ABC.js", "model-1.bin"} {
		assert.Contains(t, a.send(origin+"/faceveil/"+name, "").Header().Get("Cache-Control"), "immutable", name)
	}
	assert.Empty(t, a.send(origin+"/faceveil/model-1.bin", "", "Accept-Encoding", "br").Header().Get("Content-Encoding"))

	page := a.send(origin+"/", "")
	assert.Equal(t, "no-cache", page.Header().Get("Cache-Control"))
	assert.Contains(t, page.Header().Get("Content-Security-Policy"), "default-src 'none'")
	assert.Equal(t, http.StatusNotModified, a.send(origin+"/", "", "If-None-Match", page.Header().Get("ETag")).Code)
	assert.Equal(t, http.StatusNotFound, a.send(origin+"/demo/", "").Code)
}

func TestGrantsOnlyToLocalPages(t *testing.T) {
	a, body := start(t), `{"user": "alice"}`
	assert.Equal(t, http.StatusOK, a.send(origin+"/demo/api/grant", body, "Sec-Fetch-Site", "same-origin").Code)
	assert.Equal(t, http.StatusForbidden, a.send(origin+"/demo/api/grant", body, "Sec-Fetch-Site", "cross-site").Code)
	assert.Equal(t, http.StatusForbidden, a.send(origin+"/demo/api/grant", body, "X-Forwarded-For", "192.0.2.1").Code)
	assert.Equal(t, http.StatusForbidden, a.send("http://rebound.example:8080/demo/api/devices", body).Code)
	assert.Equal(t, http.StatusBadRequest, a.send(origin+"/demo/api/grant", "{").Code)
	assert.Equal(t, http.StatusUnauthorized, a.send(origin+"/v1/admin/grant", body).Code)
}

func TestATokenWorksOnce(t *testing.T) {
	a, face := start(t), synthetic.New(1, 512).Stranger()
	nonce := strings.Split(a.send(origin+"/demo/api/nonce", "{}").Body.String(), `"`)[3]
	reply, err := a.Client.SignIn(t.Context(), a.Enroll(t, "alice", [][]float32{face}), face, nonce)
	require.NoError(t, err)
	body := `{"token": "` + reply.Token + `", "nonce": "` + nonce + `"}`
	assert.JSONEq(t, `{"result": "alice"}`, a.send(origin+"/demo/api/verify", body).Body.String())
	assert.Equal(t, http.StatusBadRequest, a.send(origin+"/demo/api/verify", body).Code)
}

func TestMissingAssetsNameTheCommand(t *testing.T) {
	_, err := demo.LoadSite(t.TempDir())
	require.Error(t, err)
	assert.Regexp(t, `wasmbuild -o .*faceveil-demo"? demo\n`, err.Error())
}

func TestIsLoopback(t *testing.T) {
	for host, want := range map[string]bool{
		"localhost:1": true, "127.0.0.1:1": true, "[::1]:1": true, "[::1]": true, "LOCALHOST": true,
		":8080": false, "0.0.0.0:1": false, "[::]:1": false, "192.0.2.1:1": false, "localhost.example": false,
	} {
		assert.Equal(t, want, demo.IsLoopback(host), host)
	}
}
