package service

import (
	"crypto/tls"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"sync"

	realclientip "github.com/realclientip/realclientip-go"

	"github.com/faceveil/faceveil/internal/settings"
)

// maxConnections is how many connections one address may hold, unless it is a trusted proxy.
const maxConnections = 512

// connectionLimit makes room for an address's new connection by closing the one that has waited longest for a
// request. So a client that hoards connections does not shut out the others who share its address.
type connectionLimit struct {
	proxies []net.IPNet

	mu sync.Mutex
	// held lists each address's connections in the order of their last change.
	held map[netip.Addr][]connection
}

type connection struct {
	net.Conn
	busy bool
}

// newConnectionLimit returns an http.Server.ConnState.
func newConnectionLimit(trustedProxies []string) (func(net.Conn, http.ConnState), error) {
	proxies, err := realclientip.AddressesAndRangesToIPNets(trustedProxies...)
	return (&connectionLimit{proxies: proxies, held: map[netip.Addr][]connection{}}).note, err
}

func (l *connectionLimit) note(conn net.Conn, state http.ConnState) {
	peer := conn.RemoteAddr().(*net.TCPAddr)
	if slices.ContainsFunc(l.proxies, func(proxy net.IPNet) bool { return proxy.Contains(peer.IP) }) {
		return
	}
	if secure, ok := conn.(*tls.Conn); ok {
		conn = secure.NetConn() // closing it says no goodbye, which could block
	}
	if surplus := l.move(settings.AddressGroup(peer.AddrPort().Addr()), conn, state); surplus != nil {
		_ = surplus.Close() // its client may have gone already
	}
}

// move records a connection's new state, and returns the connection that must go, if any.
func (l *connectionLimit) move(address netip.Addr, conn net.Conn, state http.ConnState) (surplus net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := len(l.held[address])
	held := slices.DeleteFunc(l.held[address], func(c connection) bool { return c.Conn == conn })
	if known := len(held) < before; state == http.StateNew || (known && state != http.StateClosed) {
		held = append(held, connection{conn, state == http.StateActive})
	}
	if len(held) > maxConnections {
		// If all the others are busy, this finds the new one.
		at := slices.IndexFunc(held, func(c connection) bool { return !c.busy })
		surplus = held[at].Conn
		held = slices.Delete(held, at, at+1)
	}
	if l.held[address] = held; len(held) == 0 {
		delete(l.held, address)
	}
	return surplus
}
