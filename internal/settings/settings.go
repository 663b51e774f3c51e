// Package settings holds what the command and the Worker must treat alike: their variables, and their clients' addresses.
package settings

import (
	"net/netip"
	"strings"
	"unicode"
)

// The names of the variables. Each holds a list.
const (
	Secret     = "FACEVEIL_SECRET"
	AdminToken = "FACEVEIL_ADMIN_TOKEN"
)

// List splits a value at commas and white space.
func List(value string) []string {
	return strings.FieldsFunc(value, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// ipv6Bits is the prefix that one subscriber usually has.
const ipv6Bits = 64

// AddressGroup says which clients share a rate limit. It returns an IPv4 address itself, and the start of an
// IPv6 address's network.
func AddressGroup(address netip.Addr) netip.Addr {
	if address = address.Unmap(); address.Is6() {
		return netip.PrefixFrom(address, ipv6Bits).Masked().Addr()
	}
	return address
}
