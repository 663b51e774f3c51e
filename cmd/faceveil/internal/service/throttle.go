package service

import (
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"
	"time"

	realclientip "github.com/realclientip/realclientip-go"
	"golang.org/x/time/rate"

	"github.com/faceveil/faceveil/internal/settings"
)

const (
	// burstSeconds is how many seconds' worth of requests may come at once.
	burstSeconds = 20
	// generationSize bounds the memory: twice this many addresses are tracked at most.
	generationSize = 50_000
)

// throttle gives each client address a token bucket. The caps on guessing do not rest on it.
type throttle struct {
	limit     rate.Limit
	proxies   []net.IPNet
	forwarded realclientip.Strategy

	mu                sync.Mutex
	current, previous map[netip.Addr]*rate.Limiter
}

// newThrottle returns a server.Config.Throttle.
func newThrottle(perSecond float64, trustedProxies []string) (func(*http.Request) time.Duration, error) {
	if !(perSecond >= 0 && perSecond <= math.MaxInt32/burstSeconds) {
		return nil, errors.New("the rate limit must be a number of requests a second, or 0 for none")
	}
	proxies, err := realclientip.AddressesAndRangesToIPNets(trustedProxies...)
	if err != nil {
		return nil, fmt.Errorf("a trusted proxy must be an IP address or a CIDR range: %w", err)
	}
	forwarded, err := realclientip.NewRightmostTrustedRangeStrategy("X-Forwarded-For", proxies)
	if err != nil || perSecond == 0 {
		return nil, err
	}
	t := &throttle{limit: rate.Limit(perSecond), proxies: proxies, forwarded: forwarded, current: map[netip.Addr]*rate.Limiter{}}
	return t.wait, nil
}

func (t *throttle) wait(r *http.Request) time.Duration {
	if t.bucket(t.client(r)).Allow() {
		return 0
	}
	return time.Duration(float64(time.Second) / float64(t.limit))
}

// client believes X-Forwarded-For only as far as trusted proxies wrote it.
func (t *throttle) client(r *http.Request) netip.Addr {
	peer, _ := netip.ParseAddrPort(r.RemoteAddr) // always valid on a TCP listener
	address := peer.Addr()
	if slices.ContainsFunc(t.proxies, func(proxy net.IPNet) bool { return proxy.Contains(address.AsSlice()) }) {
		if forwarded, err := netip.ParseAddr(t.forwarded.ClientIP(r.Header, r.RemoteAddr)); err == nil {
			address = forwarded
		}
	}
	return settings.AddressGroup(address)
}

// bucket forgets an address once a whole generation of others has come since it was last seen.
func (t *throttle) bucket(address netip.Addr) *rate.Limiter {
	t.mu.Lock()
	defer t.mu.Unlock()
	bucket := t.current[address]
	if bucket != nil {
		return bucket
	}
	if bucket = t.previous[address]; bucket == nil {
		bucket = rate.NewLimiter(t.limit, max(1, int(t.limit*burstSeconds)))
	}
	if len(t.current) >= generationSize {
		t.current, t.previous = map[netip.Addr]*rate.Limiter{}, t.current
	}
	t.current[address] = bucket
	return bucket
}
