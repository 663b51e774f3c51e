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
	// maxSenders bounds the memory. Past it, the address or device that was seen longest ago is forgotten.
	maxSenders = 100_000
	// deviceRate is the attempts a second that a device keeps when its address is over the limit.
	deviceRate = 1
)

// throttle gives each client address a token bucket. The caps on guessing do not rest on it.
type throttle struct {
	proxies   []net.IPNet
	forwarded realclientip.Strategy
	buckets   buckets[netip.Addr]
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
	return (&throttle{proxies, forwarded, newBuckets[netip.Addr](rate.Limit(perSecond))}).wait, nil
}

// newDeviceThrottle returns a server.Config.ThrottleDevice.
func newDeviceThrottle() func(id string) time.Duration { return newBuckets[string](deviceRate).wait }

func (t *throttle) wait(r *http.Request) time.Duration { return t.buckets.wait(t.client(r)) }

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

type buckets[Sender comparable] struct {
	limit rate.Limit
	known *lru.Cache[Sender, *rate.Limiter]
}

func newBuckets[Sender comparable](limit rate.Limit) buckets[Sender] {
	known, _ := lru.New[Sender, *rate.Limiter](maxSenders) // fails only for a size below 1
	return buckets[Sender]{limit, known}
}

func (b buckets[Sender]) wait(sender Sender) time.Duration {
	bucket, known := b.known.Get(sender)
	if !known {
		fresh := rate.NewLimiter(b.limit, max(1, int(b.limit*burstSeconds)))
		raced, _, _ := b.known.PeekOrAdd(sender, fresh)
		bucket = cmp.Or(raced, fresh)
	}
	if bucket.Allow() {
		return 0
	}
	return time.Duration(float64(time.Second) / float64(b.limit))
}
