package backends_test

import (
	"bufio"
	"context"
	"io"
	"net/http"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/sys/unix"

	"github.com/faceveil/faceveil/protocol"
)

func pipe(t *testing.T) (reader, writer *os.File) {
	reader, writer, err := os.Pipe()
	require.NoError(t, err)
	t.Cleanup(func() { _, _ = reader.Close(), writer.Close() })
	return reader, writer
}

// fill leaves an empty pipe as a reader does who has stopped reading.
func fill(t *testing.T, writer *os.File) {
	size, err := unix.FcntlInt(writer.Fd(), unix.F_GETPIPE_SZ, 0)
	require.NoError(t, err)
	_, err = writer.WriteString(strings.Repeat("\n", size))
	require.NoError(t, err)
}

// serveEveryone enrols a person, signs them in and erases them. A server that hangs fails it.
func serveEveryone(t *testing.T, n *node) person {
	ctx, cancel := context.WithTimeout(t.Context(), 30*time.Second)
	defer cancel()
	p, err := enroll(ctx, n.URL)
	require.NoError(t, err)
	require.NoError(t, p.signIn(ctx, n.URL))
	_, err = n.admin().Erase(ctx, protocol.UserRequest{User: p.User})
	require.NoError(t, err)
	return p
}

func TestBackendsOutliveTheReaderOfTheAuditLog(t *testing.T) {
	for _, fault := range []string{"gone", "stalled"} {
		t.Run(fault, func(t *testing.T) {
			s := newSite(t)
			reader, writer := pipe(t)
			if fault == "gone" {
				require.NoError(t, reader.Close())
			} else {
				fill(t, writer)
			}
			cmd := s.command(serveArgs("faceveil.db")...)
			cmd.Stdout = writer
			n := s.await(s.start(cmd))
			p := serveEveryone(t, n)
			assert.Equal(t, http.StatusOK, statusOf(t, n.URL+protocol.PathReady))
			assert.Zero(t, n.stop(syscall.SIGTERM))
			for _, event := range []string{"sign_in", "erase"} {
				assert.Contains(t, n.log(), `"event":"`+event+`","credential":"`+p.ID())
			}
			assert.Equal(t, 1, strings.Count(n.log(), "does not take events"))
		})
	}
}

func TestBackendsNotReadyWhileNoLogTakesEvents(t *testing.T) {
	s := newSite(t)
	s.serve("faceveil.db").stop(syscall.SIGTERM) // so that the next start prints only its address
	reader, writer := pipe(t)
	cmd := s.command(serveArgs("faceveil.db")...)
	cmd.Stdout, cmd.Stderr = writer, writer
	n := s.start(cmd)
	first, err := bufio.NewReader(reader).ReadString('\n')
	require.NoError(t, err)
	n.URL = listening.FindStringSubmatch(first)[1]
	fill(t, writer)

	serveEveryone(t, n)
	assert.Equal(t, http.StatusServiceUnavailable, statusOf(t, n.URL+protocol.PathReady))
	assert.Equal(t, http.StatusOK, statusOf(t, n.URL+protocol.PathLive))

	go func() { _, _ = io.Copy(n, reader) }()
	require.Eventually(t, func() bool {
		return statusOf(t, n.URL+protocol.PathReady) == http.StatusOK && strings.Contains(n.log(), "events were lost")
	}, 30*time.Second, 10*time.Millisecond)
}
