package service

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/protocol"
)

func dial(t *testing.T, s *Service) net.Conn {
	conn, err := net.Dial("tcp", s.public.Addr().String())
	require.NoError(t, err)
	t.Cleanup(func() { conn.Close() })
	require.NoError(t, conn.SetDeadline(time.Now().Add(time.Minute)))
	return conn
}

// answers reports whether a request on the connection gets a reply.
func answers(conn net.Conn) bool {
	_, _ = fmt.Fprintf(conn, "GET %s HTTP/1.1\r\nHost: localhost\r\n\r\n", protocol.PathLive) // the read tells
	reply, err := http.ReadResponse(bufio.NewReader(conn), nil)
	if err != nil {
		return false
	}
	defer reply.Body.Close()
	_, err = io.Copy(io.Discard, reply.Body)
	return err == nil
}

func TestOneAddressCannotHoardConnections(t *testing.T) {
	const opened = maxConnections + 100
	for name, c := range map[string]struct {
		options Options
		kept    int
	}{
		"a stranger":      {Options{RateLimit: 100}, maxConnections},
		"a trusted proxy": {Options{RateLimit: 100, TrustedProxies: []string{"127.0.0.1"}}, opened},
		"no limit":        {Options{}, opened},
	} {
		t.Run(name, func(t *testing.T) {
			s := open(t, c.options)
			run(t, s)
			conns, kept := make([]net.Conn, opened), 0
			for i := range conns {
				conns[i] = dial(t, s)
				require.True(t, answers(conns[i]), "a newcomer takes the place of an idle connection")
			}
			for _, conn := range conns {
				if answers(conn) {
					kept++
				}
			}
			assert.Equal(t, c.kept, kept)
		})
	}
}

func TestRequestsInProgressKeepTheirConnections(t *testing.T) {
	s, release := open(t, Options{RateLimit: 100}), make(chan struct{})
	var arrived atomic.Int64
	s.Handler = http.HandlerFunc(func(http.ResponseWriter, *http.Request) {
		if arrived.Add(1) <= maxConnections {
			<-release
		}
	})
	run(t, s)
	answered := make(chan bool, maxConnections)
	for range maxConnections {
		conn := dial(t, s)
		go func() { answered <- answers(conn) }()
	}
	assert.Eventually(t, func() bool { return arrived.Load() == maxConnections }, time.Minute, time.Millisecond)
	assert.False(t, answers(dial(t, s)))
	close(release)
	for range maxConnections {
		require.True(t, <-answered)
	}
	assert.Eventually(t, func() bool { return answers(dial(t, s)) }, time.Minute, time.Millisecond)
}
