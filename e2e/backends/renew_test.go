//go:build unix

package backends_test

import (
	"bytes"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/e2e/conformance"
	"github.com/faceveil/faceveil/e2e/synthetic"
	"github.com/faceveil/faceveil/protocol"
)

// outdated is a site where ann's credential has a scheme that the server no longer prefers.
type outdated struct {
	*site
	node  *node
	oldID string
	// verify is the command line of a sign-in.
	verify []string
}

func newOutdated(t *testing.T) outdated {
	s, rows := newSite(t), synthetic.New(1, conformance.Policy.Dim).People(1, 2, 0.9)[0]
	old := conformance.Policy
	old.Scheme = "sign:k=4096"
	before := s.await(s.launch("serve", "--addr=127.0.0.1:0", "--db=faceveil.db", "--origin", conformance.Origins[0], "--policy", s.writeJSON("old.json", old)))
	id := s.run(s.enrollArgs(before, "ann", rows[:1])...)
	before.stop(syscall.SIGTERM)
	n := s.serve("faceveil.db", "--policy=old.json")
	return outdated{s, n, id, append(s.verifyArgs("ann", rows[1]), "--server", n.URL)}
}

// through returns the command line of a renewal whose request to enrol goes to the handler.
func (o outdated) through(handler func(w http.ResponseWriter, deliver func())) []string {
	target, err := url.Parse(o.node.URL)
	require.NoError(o, err)
	forward := httputil.NewSingleHostReverseProxy(target)
	proxy := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != protocol.PathEnroll {
			forward.ServeHTTP(w, r)
			return
		}
		body, _ := io.ReadAll(r.Body)
		handler(w, func() {
			forward.ServeHTTP(httptest.NewRecorder(), httptest.NewRequest(http.MethodPost, protocol.PathEnroll, bytes.NewReader(body)))
		})
	}))
	o.Cleanup(proxy.Close)
	return append(o.renew(), "--server", proxy.URL)
}

func (o outdated) renew() []string { return append([]string{"verify", "--renew"}, o.verify[1:]...) }

func (o outdated) fileID() string {
	data, err := os.ReadFile(o.path("ann.credential"))
	require.NoError(o, err)
	credential, err := client.ParseCredential(data)
	require.NoError(o, err)
	return credential.ID()
}

func (o outdated) pending() []string {
	paths, err := filepath.Glob(o.path("*.pending"))
	require.NoError(o, err)
	return paths
}

func (o outdated) assertRenewed() {
	o.Helper()
	list, err := o.node.admin().Credentials(o.Context(), protocol.UserRequest{User: "ann"})
	require.NoError(o, err)
	require.Len(o, list.Credentials, 1)
	assert.Equal(o, list.Credentials[0].ID, o.fileID())
	assert.NotEqual(o, o.oldID, o.fileID())
	assert.Zero(o, list.Credentials[0].LifetimeFailures)
	assert.Empty(o, o.pending())
	info, err := os.Stat(o.path("ann.credential"))
	require.NoError(o, err)
	assert.Equal(o, os.FileMode(0o600), info.Mode().Perm())
}

func TestBackendsVerifyRenews(t *testing.T) {
	for name, test := range map[string]func(outdated){
		"only when asked": func(o outdated) {
			o.run(o.verify...)
			assert.Equal(o, o.oldID, o.fileID())
			token, stderr, _ := o.try(o.renew()...)
			assert.Len(o, strings.Split(token, "."), 3)
			assert.Contains(o, stderr, "the credential is now "+o.fileID())
		},
		"through a link": func(o outdated) {
			require.NoError(o, os.Symlink("ann.credential", o.path("link")))
			o.run(append(o.renew(), "--credential=link")...)
			o.assertRenewed()
		},
		"request lost": func(o outdated) {
			o.run(o.through(func(w http.ResponseWriter, _ func()) { w.WriteHeader(http.StatusBadGateway) })...)
			o.run(o.verify...)
			require.Len(o, o.pending(), 1, "the request could still arrive")
			require.NoError(o, os.Chtimes(o.pending()[0], time.Time{}, time.Now().Add(-time.Hour)))
			o.run(o.verify...)
			assert.Empty(o, o.pending())
		},
		"reply lost": func(o outdated) {
			o.run(o.through(func(w http.ResponseWriter, deliver func()) { deliver(); w.WriteHeader(http.StatusBadGateway) })...)
			o.run(o.verify...)
			o.assertRenewed()
		},
		"reply lost, and the repeat refused": func(o outdated) {
			var tries atomic.Int32
			o.run(o.through(func(w http.ResponseWriter, deliver func()) {
				deliver()
				if w.WriteHeader(http.StatusForbidden); tries.Add(1) > 1 {
					_, _ = io.WriteString(w, `{"code":"bad_grant"}`)
				}
			})...)
		},
		"request late": func(o outdated) {
			late := make(chan func(), 3)
			o.run(o.through(func(w http.ResponseWriter, deliver func()) { late <- deliver; w.WriteHeader(http.StatusBadGateway) })...)
			o.run(o.through(func(w http.ResponseWriter, _ func()) { (<-late)(); w.WriteHeader(http.StatusBadGateway) })...)
			require.Len(o, o.pending(), 2)
		},
		"killed before the reply": func(o outdated) {
			delivered, killed := make(chan struct{}), make(chan struct{})
			process := o.launch(o.through(func(_ http.ResponseWriter, deliver func()) { deliver(); close(delivered); <-killed })...)
			<-delivered
			process.stop(syscall.SIGKILL)
			close(killed)
			assert.Equal(o, o.oldID, o.fileID())
		},
		"killed while saving": func(o outdated) {
			require.NoError(o, os.WriteFile(o.path("ann.credential."+o.oldID[:8]+"-00000000.pending"), []byte(`{"for`), 0o600))
		},
		"two at once": func(o outdated) {
			var both sync.WaitGroup
			for range 2 {
				both.Go(func() {
					_, stderr, status := o.try(o.renew()...)
					assert.Zero(o, status, stderr)
				})
			}
			both.Wait()
		},
	} {
		t.Run(name, func(t *testing.T) {
			o := newOutdated(t)
			test(o)
			o.run(o.renew()...)
			o.assertRenewed()
		})
	}
}
