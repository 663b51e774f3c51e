package service

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"time"

	lru "github.com/hashicorp/golang-lru/v2"
	realclientip "github.com/realclientip/realclientip-go"
	"golang.org/x/time/rate"

	"github.com/faceveil/faceveil/internal/settings"
)

const (
	// burstSeconds is how many seconds' worth of requests may come at once.
	burstSeconds = 20
	// maxAddresses bounds the memory. Past it, the address that was seen longest ago is forgotten.
	maxAddresses = 100_000
)

// throttle gives each client address a token bucket. The caps on guessing do not rest on it.
type throttle struct {
	limit     rate.Limit
	proxies   []net.IPNet
	forwarded realclientip.Strategy
	buckets   *lru.Cache[netip.Addr, *rate.Limiter]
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
	buckets, err := lru.New[netip.Addr, *rate.Limiter](maxAddresses)
	return (&throttle{rate.Limit(perSecond), proxies, forwarded, buckets}).wait, err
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

func (t *throttle) bucket(address netip.Addr) *rate.Limiter {
	if bucket, known := t.buckets.Get(address); known {
		return bucket
	}
	fresh := rate.NewLimiter(t.limit, max(1, int(t.limit*burstSeconds)))
	raced, _, _ := t.buckets.PeekOrAdd(address, fresh)
	return cmp.Or(raced, fresh)
}
