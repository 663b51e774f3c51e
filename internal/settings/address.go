package settings

import "net/netip"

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
