package service

import (
	"crypto/tls"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/servertest"
	"github.com/faceveil/faceveil/e2e/slow"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/e2e/webtest"
	"github.com/faceveil/faceveil/protocol"
)

// nginxFrame keeps nginx to one process, and its files to one folder.
const nginxFrame = `daemon off; master_process off; pid nginx.pid;
events {}
http {
	access_log off;
	client_body_temp_path .; proxy_temp_path .; fastcgi_temp_path .; uwsgi_temp_path .; scgi_temp_path .;
	%s
}`

const plainProxyPass = `server {
	listen 443 ssl; ssl_certificate /etc/faceveil/certificate.pem; ssl_certificate_key /etc/faceveil/key.pem;
	location / { proxy_pass http://127.0.0.1:8080; }
}`

// proxy is nginx before a service.
type proxy struct {
	*testing.T
	url string
	tls *tls.Config
}

func startProxy(t *testing.T, site string, options Options) proxy {
	slow.Skip(t)
	s := open(t, options)
	run(t, s)
	program, err := exec.LookPath("nginx")
	if err != nil {
		program, err = exec.LookPath("/usr/sbin/nginx")
	}
	require.NoError(t, err, "nginx is not installed: `make test` installs it")

	lender := httptest.NewTLSServer(nil)
	defer lender.Close()
	key, err := x509.MarshalPKCS8PrivateKey(lender.TLS.Certificates[0].PrivateKey)
	require.NoError(t, err)
	dir, port := t.TempDir(), webtest.FreePort(t)
	site = strings.NewReplacer("listen 443", "listen 127.0.0.1:"+port, "/etc/faceveil", dir, "127.0.0.1:8080", s.public.Addr().String()).Replace(site)
	for name, content := range map[string][]byte{
		"nginx.conf":      fmt.Appendf(nil, nginxFrame, site),
		"certificate.pem": pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: lender.Certificate().Raw}),
		"key.pem":         pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key}),
	} {
		require.NoError(t, os.WriteFile(filepath.Join(dir, name), content, 0o600))
	}
	webtest.Background(t, exec.Command(program, "-p", dir, "-c", "nginx.conf", "-e", "stderr"))
	webtest.WaitForPort(t, port)
	return proxy{t, "https://127.0.0.1:" + port, lender.Client().Transport.(*http.Transport).TLSClientConfig}
}

// from returns a client at the loopback address that ends in this number.
func (p proxy) from(host byte) client.Endpoint {
	dialer := net.Dialer{LocalAddr: &net.TCPAddr{IP: net.IPv4(127, 0, 0, host)}}
	transport := &http.Transport{DialContext: dialer.DialContext, TLSClientConfig: p.tls}
	p.Cleanup(transport.CloseIdleConnections)
	return client.Endpoint{URL: p.url, HTTP: &http.Client{Transport: transport}}
}

// send posts the body, if there is one.
func (p proxy) send(sender client.Endpoint, path, body string, header http.Header) (status int, _ error) {
	method := http.MethodPost
	if body == "" {
		method = http.MethodGet
	}
	request, err := http.NewRequest(method, p.url+path, strings.NewReader(body))
	if err != nil {
		return 0, err
	}
	request.Header = header
	response, err := sender.HTTP.Do(request)
	if err != nil {
		return 0, err
	}
	defer response.Body.Close()
	_, err = io.Copy(io.Discard, response.Body)
	return response.StatusCode, err
}

func (p proxy) status(sender client.Endpoint, path, body string, header http.Header) int {
	status, err := p.send(sender, path, body, header)
	require.NoError(p, err)
	return status
}

func shippedSite(t *testing.T) string {
	site, err := os.ReadFile(filepath.Join(webtest.Root(t), "examples", "nginx", "faceveil.conf"))
	require.NoError(t, err)
	return string(site)
}

func TestANoisyClientBehindNginxStopsNoSignIn(t *testing.T) {
	trusted := []string{"127.0.0.1"}
	for name, c := range map[string]struct {
		site    string
		proxies []string
	}{"plain": {plainProxyPass, nil}, "plain and trusted": {plainProxyPass, trusted}, "shipped": {shippedSite(t), trusted}} {
		t.Run(name, func(t *testing.T) {
			p := startProxy(t, c.site, Options{RateLimit: 1, TrustedProxies: c.proxies})
			var refusals atomic.Int64
			var quiet atomic.Bool
			var noise sync.WaitGroup
			noisy := p.from(2)
			noise.Go(func() {
				for !quiet.Load() {
					if status, _ := p.send(noisy, protocol.PathSignIn, "{}", nil); status == http.StatusTooManyRequests {
						refusals.Add(1)
					}
				}
			})
			defer noise.Wait()
			defer quiet.Store(true)
			require.Eventually(t, func() bool { return refusals.Load() > 0 }, time.Minute, time.Millisecond)

			honest, admin := p.from(3), client.NewAdmin("", servertest.AdminToken)
			admin.Endpoint = honest
			device, faces := client.Client{Endpoint: honest}, synthetic.New(1, servertest.Policy.Dim)
			for range 20 {
				face := faces.Stranger()
				grant, err := admin.Grant(t.Context(), protocol.GrantRequest{User: "user"})
				require.NoError(t, err)
				credential, err := device.Enroll(t.Context(), client.Enrollment{Grant: grant.Grant, Embeddings: [][]float32{face}})
				require.NoError(t, err)
				for range 10 {
					_, err := device.SignIn(t.Context(), credential, face, "")
					require.NoError(t, err)
				}
				for _, path := range []string{protocol.PathReady, protocol.PathKeys} {
					require.Equal(t, http.StatusOK, p.status(honest, path, "", nil), path)
				}
			}
		})
	}
}

func TestTheShippedNginxSiteTellsClientsApart(t *testing.T) {
	p := startProxy(t, shippedSite(t), Options{RateLimit: 0.001, TrustedProxies: []string{"127.0.0.1"}})
	for _, sender := range []client.Endpoint{p.from(2), p.from(3)} {
		assert.Equal(t, http.StatusBadRequest, p.status(sender, protocol.PathSignIn, "{}", nil))
		assert.Equal(t, http.StatusTooManyRequests, p.status(sender, protocol.PathSignIn, "{}", http.Header{"X-Forwarded-For": {"127.0.0.9"}}))
	}
	admin := http.Header{"Authorization": {"Bearer " + servertest.AdminToken}}
	for path, size := range map[string]int{protocol.PathExport: protocol.MaxBody, protocol.PathImport: protocol.MaxImportBody} {
		assert.Equal(t, http.StatusOK, p.status(p.from(2), path, "{}"+strings.Repeat(" ", size-2), admin), "the largest body passes")
	}
}
