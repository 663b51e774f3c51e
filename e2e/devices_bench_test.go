package e2e

import (
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/faceveil/faceveil/e2e/chromium"
)

// BenchmarkDeviceList times a refresh of <face-devices>, up to the end of its layout.
func BenchmarkDeviceList(b *testing.B) {
	const devices = 500
	site := startAccountSite(b)
	site.addDevices(b, "alice", slices.Repeat([]string{"Laptop"}, devices)...)
	page := openDevices(b, chromium.Start(b), site, "alice", "")
	page.list.waitFor("Laptop")
	require.Len(b, page.list.names(), devices)
	timeInPage(b, page.Page, `await devices.refresh(); devices.offsetHeight;`)
}
