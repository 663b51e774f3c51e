package service

import (
	"net/http"
	"net/netip"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestWhoSharesABucket(t *testing.T) {
	type sender struct{ peer, forwardedFor string }
	const proxy = "10.0.0.1:1"
	for name, c := range map[string]struct {
		first, second sender
		shared        bool
	}{
		"two ports":                 {sender{"192.0.2.1:1", ""}, sender{"192.0.2.1:2", ""}, true},
		"two addresses":             {sender{"192.0.2.1:1", ""}, sender{"192.0.2.2:1", ""}, false},
		"a stranger's header":       {sender{"192.0.2.1:1", "198.51.100.1"}, sender{"192.0.2.1:1", "198.51.100.2"}, true},
		"two behind the proxy":      {sender{proxy, "198.51.100.1"}, sender{proxy, "198.51.100.2"}, false},
		"a forged start of a chain": {sender{proxy, "203.0.113.1, 198.51.100.1"}, sender{proxy, "203.0.113.2, 198.51.100.1, 10.0.0.2"}, true},
		"one IPv6 network":          {sender{"[2001:db8::1]:1", ""}, sender{proxy, "2001:db8::2"}, true},
		"two IPv6 networks":         {sender{"[2001:db8::1]:1", ""}, sender{"[2001:db8:0:1::1]:1", ""}, false},
	} {
		wait, err := newThrottle(0.001, []string{"10.0.0.0/8"})
		require.NoError(t, err)
		refused := func(s sender) bool {
			return wait(&http.Request{RemoteAddr: s.peer, Header: http.Header{"X-Forwarded-For": {s.forwardedFor}}}) > 0
		}
		assert.False(t, refused(c.first), name)
		assert.Equal(t, c.shared, refused(c.second), name)
	}
}

func TestOnlyIdleAddressesAreForgotten(t *testing.T) {
	wait, err := newThrottle(0.001, nil)
	require.NoError(t, err)
	refused := func(address netip.Addr) bool { return wait(&http.Request{RemoteAddr: address.String() + ":1"}) > 0 }
	busy, idle, other := netip.MustParseAddr("192.0.2.1"), netip.MustParseAddr("192.0.2.2"), netip.MustParseAddr("10.0.0.0")
	require.False(t, refused(busy) || refused(idle))
	for range 2 {
		for range maxSenders / 2 {
			other = other.Next()
			refused(other)
		}
		assert.True(t, refused(busy))
	}
	assert.False(t, refused(idle), "the memory is bounded")
}
