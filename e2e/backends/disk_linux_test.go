package backends_test

import (
	"net/http"
	"syscall"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/faceveil/faceveil/client"
	"github.com/faceveil/faceveil/protocol"
)

// A limit on the size of the server's files stands in for a full disk, which only root could arrange.
func TestBackendsFullDisk(t *testing.T) {
	s := newSite(t)
	n := s.serve("faceveil.db")
	limitFiles := func(bytes uint64) {
		var limit unix.Rlimit
		require.NoError(t, unix.Prlimit(n.cmd.Process.Pid, unix.RLIMIT_FSIZE, nil, &limit))
		limit.Cur = min(bytes, limit.Max)
		require.NoError(t, unix.Prlimit(n.cmd.Process.Pid, unix.RLIMIT_FSIZE, &limit, nil))
	}
	limitFiles(1_000_001)
	var people []person
	for {
		p, err := enroll(t.Context(), n.URL)
		if err != nil {
			require.Equal(t, protocol.CodeUnavailable, client.CodeOf(err))
			break
		}
		people = append(people, p)
		require.Less(t, len(people), 5000, "the disk never filled")
	}

	// An attempt that cannot be counted gets no verdict, whether it matches or not.
	limitFiles(1)
	assert.Equal(t, protocol.CodeUnavailable, client.CodeOf(people[0].signIn(t.Context(), n.URL)))
	assert.Equal(t, protocol.CodeUnavailable, client.CodeOf(people[0].impostor().signIn(t.Context(), n.URL)))
	assert.Equal(t, protocol.CodeUnavailable, client.CodeOf(people[0].revoke(t.Context(), n)))
	assert.Contains(t, n.log(), "disk")
	assert.Equal(t, http.StatusServiceUnavailable, statusOf(t, n.URL+protocol.PathReady))

	limitFiles(unix.RLIM_INFINITY)
	assert.Equal(t, http.StatusOK, statusOf(t, n.URL+protocol.PathReady))
	people = append(people, s.enroll(n))
	n.stop(syscall.SIGKILL)
	checkIntegrity(t, s.path("faceveil.db"))
	n = s.serve("faceveil.db")
	for _, p := range people {
		require.NoError(t, p.signIn(t.Context(), n.URL))
	}
}
